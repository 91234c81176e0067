//! A place in a JSON document, read with errors that name it.

use crate::base::error::{Error, Result};
use serde_json::Value;
use std::fmt::{self, Display};

/// The most elements in a list that is read, the nodes for one, and the most members in an object.
const MAX_LIST_ITEMS: usize = 100_000;
/// The longest name of a node, spring or collider. Names are copied into labels and messages.
const MAX_NAME_BYTES: usize = 1_000;

/// A JSON value, or the absence of one, with the path that leads to it: `nodes[3].rotation`.
#[derive(Clone, Debug)]
pub struct Entry<'a> {
    value: Option<&'a Value>,
    path: String,
}

impl<'a> Entry<'a> {
    /// The top of a document.
    pub fn root(value: &'a Value) -> Self {
        Self { value: Some(value), path: String::new() }
    }

    /// The member `key`, which may be absent.
    pub fn get(&self, key: &str) -> Self {
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { value: self.value.and_then(|value| value.get(key)), path: format!("{}{dot}{key}", self.path) }
    }

    /// The element `index`, which may be absent.
    pub fn at(&self, index: usize) -> Self {
        Self { value: self.value.and_then(|value| value.get(index)), path: format!("{}[{index}]", self.path) }
    }

    /// The data of the extension `name`, which may be absent.
    pub fn extension(&self, name: &str) -> Self {
        self.get("extensions").get(name)
    }

    /// The value, unless it is absent or `null`.
    pub fn value(&self) -> Option<&'a Value> {
        self.value.filter(|value| !value.is_null())
    }

    /// Whether there is a value other than `null`.
    pub fn exists(&self) -> bool {
        self.value().is_some()
    }

    /// Whether there is an index here. Older exporters write -1 for none.
    pub(crate) fn is_given(&self) -> bool {
        self.value().is_some_and(|value| value.as_f64() != Some(-1.0))
    }

    /// Refuses a file that has come to `count` of `what` here, if that is over `limit`.
    pub(crate) fn within_limit(&self, count: usize, limit: usize, what: &str) -> Result<()> {
        let refusal = || self.error(format!("the file has more than {limit} {what}, which is the limit"));
        (count <= limit).then_some(()).ok_or_else(refusal)
    }

    /// An error here.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(self, cause)
    }

    /// An error that says what should be here, and what is.
    pub fn expected(&self, what: &str) -> Error {
        let found = match self.value {
            None => "nothing".into(),
            Some(Value::Array(items)) => format!("a list of {}", items.len()),
            Some(Value::Object(_)) => "an object".into(),
            Some(value) => value.to_string().chars().take(40).collect(),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// The elements of a list; none if it is absent. Lua cannot tell `[]` from `{}`, so either is empty.
    pub fn items(&self) -> Result<Vec<Self>> {
        match self.value() {
            Some(Value::Array(items)) if items.len() > MAX_LIST_ITEMS => Err(self.too_long(items.len())),
            Some(Value::Array(items)) => Ok((0..items.len()).map(|index| self.at(index)).collect()),
            Some(Value::Object(members)) if members.is_empty() => Ok(Vec::new()),
            Some(_) => Err(self.expected("a list")),
            None => Ok(Vec::new()),
        }
    }

    /// The members of an object; none if it is absent.
    pub fn members(&self) -> Result<Vec<(&'a str, Self)>> {
        match self.value() {
            Some(Value::Object(members)) if members.len() > MAX_LIST_ITEMS => Err(self.too_long(members.len())),
            Some(Value::Object(members)) => Ok(members.keys().map(|key| (key.as_str(), self.get(key))).collect()),
            Some(Value::Array(items)) if items.is_empty() => Ok(Vec::new()),
            Some(_) => Err(self.expected("an object")),
            None => Ok(Vec::new()),
        }
    }

    fn too_long(&self, count: usize) -> Error {
        self.error(format!("it has {count} entries; the limit is {MAX_LIST_ITEMS}"))
    }

    /// This object's `name`; empty if it has none.
    pub fn name(&self) -> Result<String> {
        match self.get("name").text().unwrap_or_default() {
            name if name.len() <= MAX_NAME_BYTES => Ok(name.into()),
            name => Err(self.get("name").error(format!("it has {} bytes; the limit is {MAX_NAME_BYTES}", name.len()))),
        }
    }

    /// The string, if that is what is here.
    pub fn text(&self) -> Option<&'a str> {
        self.value?.as_str()
    }

    /// A boolean that defaults to false.
    pub fn flag(&self) -> Result<bool> {
        self.value().map_or(Some(false), Value::as_bool).ok_or_else(|| self.expected("true or false"))
    }

    /// A number that is finite in single precision. `null`, which is how JavaScript writes NaN, is an error.
    pub fn number(&self) -> Result<f64> {
        match self.value.and_then(Value::as_f64) {
            Some(number) if (number as f32).is_finite() => Ok(number),
            Some(number) => Err(self.error(format!("{number:e} is not finite in single precision"))),
            None => Err(self.expected("a finite number")),
        }
    }

    /// As [`Self::number`], or `default` if absent.
    pub fn number_or(&self, default: f64) -> Result<f64> {
        if self.value.is_some() { self.number() } else { Ok(default) }
    }

    /// A list of exactly `N` numbers, or `default` if absent.
    pub fn numbers_or<const N: usize>(&self, default: [f64; N]) -> Result<[f64; N]> {
        let mut numbers = default;
        match self.value() {
            Some(Value::Array(items)) if items.len() == N => {
                for (index, number) in numbers.iter_mut().enumerate() {
                    *number = self.at(index).number()?;
                }
            }
            Some(_) => return Err(self.expected(&format!("a list of {N} numbers"))),
            None => {}
        }
        Ok(numbers)
    }

    /// The whole number here, if there is one and it is below `count`.
    pub fn index_below(&self, count: usize) -> Option<usize> {
        let number = self.value?.as_f64()?;
        (number >= 0.0 && number.fract() == 0.0 && number < count as f64).then_some(number as usize)
    }

    /// An index, count or size: a whole number that fits 32 bits.
    pub fn index(&self) -> Result<usize> {
        self.index_below(u32::MAX as usize).ok_or_else(|| self.expected("a whole number from 0"))
    }

    /// As [`Self::index`], or `default` if absent.
    pub fn index_or(&self, default: usize) -> Result<usize> {
        if self.exists() { self.index() } else { Ok(default) }
    }

    /// The element of `list` that the index here refers to.
    pub fn target_in(&self, list: &Self) -> Result<Self> {
        let target = list.at(self.index()?);
        if target.exists() { Ok(target) } else { Err(self.error(format!("{target} does not exist"))) }
    }
}

impl Display for Entry<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)
    }
}
