//! A check as data: its kind and its options.

use super::contract::Invariant;
use super::kinds::*;
use super::scope::Selection;
use serde::{Deserialize, Serialize};
use std::ops::{Deref, DerefMut};

macro_rules! specs {
    ($($kind:literal => $module:ident::$variant:ident,)*) => {
        /// A check and its options. Scripts, repro files, sweeps and the shrinker all carry this.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        pub enum Spec {
            $(#[serde(rename = $kind)] $variant($variant),)*
        }

        impl Spec {
            /// Every kind of check, by the name that scripts use.
            pub const KINDS: &[&str] = &[$($kind,)*];

            /// The name that scripts and reports use.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $kind,)* }
            }

            /// The check of this kind with its default options.
            pub fn of_kind(kind: &str) -> Option<Self> {
                match kind {
                    $($kind => Some(Self::$variant($variant::default())),)*
                    _ => None,
                }
            }

            /// The bones and frames that it looks at.
            pub fn selection(&self) -> Selection {
                match self { $(Self::$variant(options) => options.selection(),)* }
            }

            /// Makes it look at other bones and frames.
            pub fn select(&mut self, Selection { bones, chains, frames, seconds }: Selection) {
                match self {
                    $(Self::$variant(it) => (it.bones, it.chains, it.frames, it.seconds) = (bones, chains, frames, seconds),)*
                }
            }
        }

        impl Deref for Spec {
            type Target = dyn Invariant;

            fn deref(&self) -> &Self::Target {
                match self { $(Self::$variant(options) => options,)* }
            }
        }

        impl DerefMut for Spec {
            fn deref_mut(&mut self) -> &mut Self::Target {
                match self { $(Self::$variant(options) => options,)* }
            }
        }

        $(impl From<$variant> for Spec {
            fn from(options: $variant) -> Self {
                Self::$variant(options)
            }
        })*
    };
}

for_each_check!(specs);
