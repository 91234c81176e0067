//! Lua values, laid out within a line width.

use serde_json::Value;

const WIDTH: usize = 120;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Lua {
    /// Source text that is never broken.
    Code(String),
    /// A table after a prefix such as `lab.rig `. An entry of a list has no key.
    Table(String, Vec<(String, Lua)>),
}

impl Lua {
    pub fn code(code: impl ToString) -> Self {
        Self::Code(code.to_string())
    }

    pub fn number(number: f64) -> Self {
        match number.abs() {
            0.0 => Self::code(0),
            1e-6..1e9 => Self::code(number),
            _ => Self::Code(format!("{number:e}")),
        }
    }

    pub fn text(text: &str) -> Self {
        let escape = |letter: char| match letter {
            '"' | '\\' => format!("\\{letter}"),
            _ if letter.is_control() => letter.escape_unicode().to_string(),
            _ => letter.into(),
        };
        Self::Code(format!("\"{}\"", text.chars().map(escape).collect::<String>()))
    }

    /// Any text as a table's key.
    pub fn key(text: &str) -> String {
        format!("[{}]", Self::text(text).inline())
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::Table(String::new(), items.into_iter().map(|item| (String::new(), item)).collect())
    }

    /// A table of the fields that have a value.
    pub fn fields<'a>(fields: impl IntoIterator<Item = (&'a str, Option<Self>)>) -> Self {
        Self::Table(String::new(), fields.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect())
    }

    /// This table as the argument of `function`.
    pub fn passed_to(self, function: &str) -> Self {
        match self {
            Self::Table(_, entries) => Self::Table(format!("{function} "), entries),
            Self::Code(code) => Self::Code(format!("{function}({code})")),
        }
    }

    /// `None` for an empty table.
    pub fn unless_empty(self) -> Option<Self> {
        Some(self).filter(|lua| !matches!(lua, Self::Table(_, entries) if entries.is_empty()))
    }

    /// `value`, without the members that are as in `default`.
    pub fn from_json(value: &Value, default: &Value) -> Self {
        match value {
            Value::Object(members) => Self::fields(members.iter().map(|(key, member)| {
                (
                    key.as_str(),
                    (*member != default[key] && !member.is_null()).then(|| Self::from_json(member, &default[key])),
                )
            })),
            Value::Array(items) => Self::list(items.iter().map(|item| Self::from_json(item, &Value::Null))),
            Value::String(text) => Self::text(text),
            other => other.as_f64().map_or_else(|| Self::code(other), Self::number),
        }
    }

    fn inline(&self) -> String {
        match self {
            Self::Code(code) => code.clone(),
            Self::Table(prefix, entries) if entries.is_empty() => format!("{prefix}{{}}"),
            Self::Table(prefix, entries) => {
                let entries: Vec<String> = entries.iter().map(|(key, value)| lead(key) + &value.inline()).collect();
                format!("{prefix}{{ {} }}", entries.join(", "))
            }
        }
    }

    /// The lines of `before`, this value and `after`. Short entries share lines, unless they are named things.
    pub fn lines(&self, depth: usize, before: &str, after: &str) -> Vec<String> {
        let (indent, fits) = ("  ".repeat(depth), |line: &str| line.chars().count() <= WIDTH);
        let whole = format!("{indent}{before}{}{after}", self.inline());
        let (Self::Table(prefix, entries), false) = (self, fits(&whole)) else { return vec![whole] };
        if let [(key, only @ Self::Table(..))] = entries.as_slice() {
            return only.lines(depth, &format!("{before}{prefix}{{ {}", lead(key)), &format!(" }}{after}"));
        }
        let mut lines = vec![format!("{indent}{before}{prefix}{{")];
        let mut open_line = false;
        for (key, value) in entries {
            let own = value.lines(depth + 1, &lead(key), ",");
            let is_short = own.len() == 1
                && !matches!(value, Self::Table(_, inner) if inner.iter().any(|entry| entry.0 == "name"));
            let joined = format!("{} {}", lines[lines.len() - 1], own[0].trim_start());
            if open_line && is_short && fits(&joined) {
                lines.pop();
                lines.push(joined);
            } else {
                lines.extend(own);
            }
            open_line = is_short;
        }
        lines.push(format!("{indent}}}{after}"));
        lines
    }
}

fn lead(key: &str) -> String {
    if key.is_empty() { String::new() } else { format!("{key} = ") }
}
