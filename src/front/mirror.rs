//! Frozen copies of types that are free to change inside, and the conversions between the two.

use crate::base::error::Result;
use glam::{DAffine3, DVec3, Quat, Vec3};
use std::collections::BTreeMap;
use std::sync::Arc;

/// A public type that stands for the private type `Inner`.
pub(super) trait Mirror<Inner>: Sized {
    /// Converts to the private type. Fields that only `Inner` has come from `kept`, or else have their defaults.
    fn inward_over(&self, kept: Option<&Inner>) -> Inner;

    /// Converts from the private type. A variant that the public type lacks is an error.
    fn outward(inner: &Inner) -> Result<Self>;

    /// Finds what this item, the `_position`-th of a list that may have been edited, was made from.
    fn origin<'a>(&self, _position: usize, _kept: &'a [Inner]) -> Option<&'a Inner> {
        None
    }

    /// Converts to the private type, with defaults for the fields that only it has.
    fn inward(&self) -> Inner {
        self.inward_over(None)
    }

    /// Converts a value that cannot hold anything new: a default, or one that was made from public values.
    fn known(inner: &Inner) -> Self {
        Self::outward(inner).expect("the value holds only what the public types can")
    }
}

/// Declares a public type, and implements [`Mirror`] for the type of the same name in the module called `inner`.
///
/// After a struct, `from` gives the private value whose other fields are the defaults. `known by` names the fields
/// that identify it in a list, and `kept in` adds a field that holds the private value from which it was made.
macro_rules! frozen {
    (
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$about:meta])* pub $field:ident: $type:ty,)* }
        from $base:expr;
        $(known by $($key:ident),+;)?
        $($(#[$about_kept:meta])* kept in $kept:ident: $holder:ident;)?
    ) => {
        $(#[$attribute])*
        pub struct $name {
            $($(#[$about])* pub $field: $type,)*
            $($(#[$about_kept])* pub $kept: $holder,)?
        }

        impl Mirror<inner::$name> for $name {
            fn inward_over(&self, kept: Option<&inner::$name>) -> inner::$name {
                $(let kept = self.$kept.0.as_deref().or(kept);)?
                let base: fn(&Self) -> inner::$name = $base;
                let mut inner = kept.map_or_else(|| base(self), Clone::clone);
                $(inner.$field = self.$field.inward_over(kept.map(|kept| &kept.$field));)*
                inner
            }

            fn outward(inner: &inner::$name) -> Result<Self> {
                Ok(Self {
                    $($field: Mirror::outward(&inner.$field)?,)*
                    $($kept: $holder(Some(inner.clone().into())),)?
                })
            }

            $(fn origin<'a>(&self, position: usize, kept: &'a [inner::$name]) -> Option<&'a inner::$name> {
                kept.get(position).into_iter().chain(kept).find(|kept| $(self.$key == kept.$key)&&+)
            })?
        }
    };
    (
        $(#[$attribute:meta])*
        pub enum $name:ident {
            $($(#[$about:meta])* $variant:ident $({ $($(#[$about_field:meta])* $field:ident: $type:ty),* $(,)? })?,)*
        }
    ) => {
        $(#[$attribute])*
        pub enum $name {
            $($(#[$about])* $variant $({ $($(#[$about_field])* $field: $type,)* })?,)*
        }

        impl Mirror<inner::$name> for $name {
            fn inward_over(&self, _: Option<&inner::$name>) -> inner::$name {
                match self {
                    $(Self::$variant $({ $($field),* })? => inner::$name::$variant $({ $($field: $field.inward()),* })?,)*
                }
            }

            fn outward(inner: &inner::$name) -> Result<Self> {
                match inner {
                    $(inner::$name::$variant $({ $($field),* })? => {
                        Ok(Self::$variant $({ $($field: Mirror::outward($field)?),* })?)
                    })*
                    #[allow(unreachable_patterns, reason = "it is reached once the private enum has grown")]
                    other => Err($crate::base::error::Error::input(
                        stringify!($name),
                        format!("the library's type cannot hold {other:?}; the `springlab` command can use it"),
                    )),
                }
            }
        }
    };
}
pub(super) use frozen;

/// Lists types that are the same in public and in private.
macro_rules! shared {
    ($($type:ty),* $(,)?) => {$(
        impl $crate::front::mirror::Mirror<$type> for $type {
            fn inward_over(&self, _: Option<&Self>) -> Self {
                Clone::clone(self)
            }

            fn outward(inner: &Self) -> $crate::base::error::Result<Self> {
                Ok(Clone::clone(inner))
            }
        }
    )*};
}
pub(super) use shared;

shared!(bool, u32, usize, f32, f64, [u32; 2], [f64; 2], String, std::path::PathBuf, Vec3, DVec3, Quat, DAffine3);

impl<Key: Clone, Value: Clone> Mirror<Self> for BTreeMap<Key, Value> {
    fn inward_over(&self, _: Option<&Self>) -> Self {
        self.clone()
    }

    fn outward(inner: &Self) -> Result<Self> {
        Ok(inner.clone())
    }
}

impl<Inner, Outer: Mirror<Inner>> Mirror<Vec<Inner>> for Vec<Outer> {
    fn inward_over(&self, kept: Option<&Vec<Inner>>) -> Vec<Inner> {
        let kept = kept.map_or(&[][..], Vec::as_slice);
        self.iter().enumerate().map(|(position, item)| item.inward_over(item.origin(position, kept))).collect()
    }

    fn outward(inner: &Vec<Inner>) -> Result<Self> {
        inner.iter().map(Outer::outward).collect()
    }
}

impl<Inner, Outer: Mirror<Inner>> Mirror<Option<Inner>> for Option<Outer> {
    fn inward_over(&self, kept: Option<&Option<Inner>>) -> Option<Inner> {
        self.as_ref().map(|value| value.inward_over(kept.and_then(Option::as_ref)))
    }

    fn outward(inner: &Option<Inner>) -> Result<Self> {
        inner.as_ref().map(Outer::outward).transpose()
    }
}

impl<Inner, Outer: Mirror<Inner>> Mirror<Arc<Inner>> for Arc<Outer> {
    fn inward_over(&self, kept: Option<&Arc<Inner>>) -> Arc<Inner> {
        Arc::new(Outer::inward_over(self, kept.map(Arc::as_ref)))
    }

    fn outward(inner: &Arc<Inner>) -> Result<Self> {
        Outer::outward(inner).map(Arc::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    mod inner {
        #[derive(Clone, Default)]
        pub struct Strand {
            pub beads: Vec<Bead>,
        }

        #[derive(Clone, Debug, Default, PartialEq)]
        pub struct Bead {
            pub node: usize,
            pub limit: f64,
        }

        #[derive(Debug)]
        pub enum Cut {
            Round,
            Square,
        }
    }

    pub struct Loaded(Option<Arc<inner::Strand>>);

    frozen! { pub struct Strand { pub beads: Vec<Bead>, } from |_| inner::Strand::default(); kept in loaded: Loaded; }
    frozen! { pub struct Bead { pub node: usize, } from |_| inner::Bead::default(); known by node; }
    frozen! { pub enum Cut { Round, } }

    #[test]
    fn what_only_the_inside_has_follows_its_owner_through_edits() {
        let bead = |node, limit| inner::Bead { node, limit };
        let mut strand = Strand::known(&inner::Strand { beads: vec![bead(1, 0.1), bead(2, 0.2)] });
        strand.beads.remove(0);
        strand.beads.push(Bead { node: 3 });
        assert_eq!(strand.inward().beads, [bead(2, 0.2), bead(3, 0.0)]);
    }

    #[test]
    fn a_new_variant_is_an_error() {
        assert!(Cut::outward(&inner::Cut::Round).is_ok());
        assert!(Cut::outward(&inner::Cut::Square).is_err_and(|error| error.to_string().contains("Square")));
    }
}
