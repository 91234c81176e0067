//! A YAML document as a tree in which every value can name its line.

use crate::base::error::{Error, Result, unknown};
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use std::cell::Cell;
use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

/// The most values in a suite, once its aliases are expanded.
const MAX_VALUES: usize = 200_000;
/// The most text in a suite, in bytes, as written and once its aliases are expanded.
const MAX_TEXT_BYTES: usize = 4 << 20;
/// How deep brackets may nest. The parser's time grows with the square of that.
const MAX_BRACKET_DEPTH: usize = 64;

/// A parsed file.
pub(super) struct Document {
    path: PathBuf,
    text: String,
    top: YamlNode,
}

struct YamlNode {
    /// Its place in the order of reading, by which its line is found again.
    number: usize,
    value: Value,
}

enum Value {
    Null,
    Text(String),
    List(Vec<YamlNode>),
    Map(Vec<(YamlNode, YamlNode)>),
}

/// A value in a document.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    document: &'a Document,
    node: &'a YamlNode,
}

impl Document {
    /// Parses the text of the file at `path`.
    pub fn parse(path: &Path, text: String) -> Result<Self> {
        refuse_oversized(path, &text)?;
        let top = TreeBuilder::new(MAX_VALUES).read(&text).map_err(|error| {
            let line = error.location().map_or(1, |at| at.line());
            Error::input(format!("{}:{line}", path.display()), format!("{error}{}", likely_cause(&text, line)))
        })?;
        Ok(Self { path: path.to_owned(), text, top })
    }

    /// The whole document.
    pub fn top(&self) -> Item<'_> {
        Item { document: self, node: &self.top }
    }
}

/// What the parser's message does not tell, and an editor does not show. It may notice one line late.
fn likely_cause(text: &str, line: usize) -> String {
    let cause = |(number, line): (usize, &str)| match line.trim_start_matches(' ') {
        rest if rest.starts_with('\t') => {
            Some(format!("; line {number} is indented with a tab, and YAML needs spaces"))
        }
        rest if rest.starts_with("```") => Some(format!("; line {number} is a Markdown fence")),
        rest => rest.contains('\u{a0}').then(|| format!("; line {number} has a no-break space")),
    };
    (1..).zip(text.lines()).skip(line.saturating_sub(2)).take(2).find_map(cause).unwrap_or_default()
}

fn refuse_oversized(path: &Path, text: &str) -> Result<()> {
    if text.len() > MAX_TEXT_BYTES {
        return Err(Error::input(path.display(), format!("a suite may have {} MiB at most", MAX_TEXT_BYTES >> 20)));
    }
    let mut depth = 0_usize;
    for (number, line) in (1..).zip(text.lines()) {
        depth = (depth + line.matches(['[', '{']).count()).saturating_sub(line.matches([']', '}']).count());
        if depth > MAX_BRACKET_DEPTH {
            let cause = format!("brackets nest more than {MAX_BRACKET_DEPTH} deep");
            return Err(Error::input(format!("{}:{number}", path.display()), cause));
        }
    }
    Ok(())
}

impl<'a> Item<'a> {
    /// An error at its line.
    pub fn error(&self, cause: impl Display) -> Error {
        Error::input(self.place(), cause)
    }

    /// Its file and line.
    pub fn place(&self) -> String {
        // The parser tells a line only in an error, so the text is read again, to fail at this value.
        let stopped = TreeBuilder::new(self.node.number).read(&self.document.text).err();
        let line = stopped.and_then(|error| error.location()).map_or(1, |at| at.line());
        format!("{}:{line}", self.document.path.display())
    }

    fn child(&self, node: &'a YamlNode) -> Self {
        Self { node, ..*self }
    }

    /// Whether it has keys.
    pub fn is_map(&self) -> bool {
        matches!(self.node.value, Value::Map(_))
    }

    /// A scalar, as text.
    pub fn text(&self) -> Result<&'a str> {
        match &self.node.value {
            Value::Text(text) => Ok(text),
            Value::Null => Err(self.error("a value is missing here")),
            _ => Err(self.error("expected a single value, not a list or keys")),
        }
    }

    /// A scalar, as `parse` reads it.
    pub fn parsed<T, E: Display>(&self, parse: impl FnOnce(&'a str) -> Result<T, E>) -> Result<T> {
        parse(self.text()?).map_err(|cause| self.error(cause))
    }

    /// The items of a list, or else itself alone. An empty list is an error.
    pub fn items(&self) -> Result<Vec<Self>> {
        match &self.node.value {
            Value::List(nodes) if nodes.is_empty() => Err(self.error("the list is empty")),
            Value::List(nodes) => Ok(nodes.iter().map(|node| self.child(node)).collect()),
            _ => Ok(vec![*self]),
        }
    }

    /// Its keys and their values, in written order.
    pub fn entries(&self) -> Result<Vec<(Self, Self)>> {
        let Value::Map(pairs) = &self.node.value else { return Err(self.error("expected keys, as in `key: value`")) };
        let mut seen = std::collections::HashSet::new();
        let entry = |(key, value): &'a (YamlNode, YamlNode)| match self.child(key) {
            key if seen.insert(key.text()?) => Ok((key, self.child(value))),
            key => Err(key.error(format!("the key `{}` is given twice", key.text()?))),
        };
        pairs.iter().map(entry).collect()
    }

    /// The value of each of `known`. Any other key is an error.
    pub fn keys<const N: usize>(&self, known: [&str; N]) -> Result<[Option<Self>; N]> {
        let mut values = [None; N];
        for (key, value) in self.entries()? {
            let name = key.text()?;
            let place = known.iter().position(|known| *known == name);
            values[place.ok_or_else(|| key.error(unknown("key", name, known)))?] = Some(value);
        }
        Ok(values)
    }
}

/// Builds the tree, and fails at the value whose number is `stop`.
struct TreeBuilder {
    stop: usize,
    next: Cell<usize>,
    bytes: Cell<usize>,
}

impl TreeBuilder {
    fn new(stop: usize) -> Self {
        Self { stop, next: Cell::new(0), bytes: Cell::new(0) }
    }

    fn read(&self, text: &str) -> Result<YamlNode, serde_yaml::Error> {
        self.deserialize(serde_yaml::Deserializer::from_str(text))
    }

    fn node<E: de::Error>(&self, value: impl FnOnce() -> Result<Value, E>) -> Result<YamlNode, E> {
        let number = self.next.replace(self.next.get() + 1);
        if number >= self.stop || self.bytes.get() > MAX_TEXT_BYTES {
            let mib = MAX_TEXT_BYTES >> 20;
            return Err(E::custom(format!("the suite expands to more than {MAX_VALUES} values or {mib} MiB")));
        }
        Ok(YamlNode { number, value: value()? })
    }

    fn scalar<E: de::Error>(&self, text: String) -> Result<YamlNode, E> {
        self.bytes.set(self.bytes.get() + text.len());
        self.node(|| Ok(Value::Text(text)))
    }
}

impl<'de> DeserializeSeed<'de> for &TreeBuilder {
    type Value = YamlNode;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<YamlNode, D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $scalar:ty),*) => {$(
        fn $visit<E: de::Error>(self, value: $scalar) -> Result<YamlNode, E> {
            self.scalar(value.to_string())
        }
    )*};
}

impl<'de> Visitor<'de> for &TreeBuilder {
    type Value = YamlNode;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value with no `!tag`")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E: de::Error>(self) -> Result<YamlNode, E> {
        self.node(|| Ok(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<YamlNode, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<YamlNode, A::Error> {
        let items = std::iter::from_fn(|| list.next_element_seed(self).transpose());
        self.node(|| items.collect::<Result<_, _>>().map(Value::List))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<YamlNode, A::Error> {
        let entries = std::iter::from_fn(|| map.next_entry_seed(self, self).transpose());
        self.node(|| entries.collect::<Result<_, _>>().map(Value::Map))
    }
}
