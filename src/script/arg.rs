//! Reading what a script passes in. Every error names the argument and key, as in `simulate.colliders[2].radius`.

use super::budget::{charge, in_script};
use super::context::Context;
use crate::base::error::{Error, nearest, unknown};
use mlua::{IntoLuaMulti, Lua, Result, Table, Value, WeakLua};
use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fmt::Display;
use std::rc::Rc;

/// What reading one entry of a table costs, in Lua instructions.
const ENTRY_COST: u64 = 40;

/// A value from a script, and the name by which errors refer to it.
#[derive(Clone)]
pub(super) struct Arg {
    /// The value itself.
    pub value: Value,
    path: String,
    /// Whether reading it costs no instructions.
    free: bool,
    // Weak, so that a userdata may keep an `Arg` without keeping its own state alive.
    lua: WeakLua,
}

/// A type that can be read from a script's value.
pub(super) trait FromArg: Sized {
    /// Reads it, or says what was expected.
    fn from_arg(arg: &Arg) -> Result<Self>;
}

impl Arg {
    /// `value`, called `path` in errors.
    pub fn new(lua: &Lua, path: impl Into<String>, value: Value) -> Self {
        Self { value, path: path.into(), free: false, lua: lua.weak() }
    }

    /// Another value under the same name.
    pub fn with(&self, value: Value) -> Self {
        self.child("", value)
    }

    /// The same, free to read: what is read on every frame is bounded by the limit on frames.
    pub fn free(self) -> Self {
        Self { free: true, ..self }
    }

    fn charge_for(&self, entries: usize) -> Result<()> {
        if self.free { Ok(()) } else { charge(&self.lua(), ENTRY_COST * (entries as u64 + 1)) }
    }

    fn child(&self, suffix: impl Display, value: Value) -> Self {
        Self { value, path: format!("{}{suffix}", self.path), free: self.free, lua: self.lua.clone() }
    }

    /// The state that it came from.
    pub fn lua(&self) -> Lua {
        self.lua.upgrade()
    }

    /// The scenario that is running.
    pub fn context(&self) -> Rc<Context> {
        Context::of(&self.lua())
    }

    /// Reads it as a `T`.
    pub fn read<T: FromArg>(&self) -> Result<T> {
        T::from_arg(self)
    }

    /// Itself, unless it is `nil`.
    pub fn given(&self) -> Option<&Self> {
        Some(self).filter(|arg| !arg.value.is_nil())
    }

    /// A copy that the script's later edits to its tables do not reach. Functions and objects are shared.
    pub fn snapshot(&self) -> Result<Self> {
        Ok(self.with(copy(&self.lua(), self.value.clone(), &mut HashMap::new(), 0)?))
    }

    /// An error about this value. The script's line is added on the way out.
    pub fn error(&self, cause: impl Display) -> mlua::Error {
        Error::input(&self.path, cause).into()
    }

    /// The error `expected <what>, found <this value>`.
    pub fn expected(&self, what: &str) -> mlua::Error {
        let found = match &self.value {
            Value::Nil => "nothing".into(),
            Value::Boolean(value) => value.to_string(),
            Value::Integer(value) => value.to_string(),
            Value::Number(value) => value.to_string(),
            Value::String(text) => {
                format!("the string {:?}", text.to_string_lossy().chars().take(40).collect::<String>())
            }
            Value::Table(table) if table.raw_len() > 0 => format!("a list of {}", table.raw_len()),
            Value::UserData(_) => "another kind of object".into(),
            other => format!("a {}", other.type_name()),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    fn table(&self, what: &str) -> Result<&Table> {
        self.value.as_table().ok_or_else(|| self.expected(what))
    }

    /// Reads an option table with `read`; `nil` is an empty one. A key that `read` never asked for is an error.
    pub fn options<T>(&self, read: impl FnOnce(&Options) -> Result<T>) -> Result<T> {
        let options = Options { whole: self.clone(), given: self.entries_or_none()?, asked: RefCell::default() };
        let value = read(&options)?;
        options.refuse_unknown_keys()?;
        Ok(value)
    }

    /// The entries of a table whose keys are names, in sorted order.
    pub fn entries(&self) -> Result<BTreeMap<String, Arg>> {
        let mut entries = BTreeMap::new();
        for pair in self.table("a table of named keys")?.pairs::<Value, Value>() {
            let (Value::String(key), value) = pair? else {
                return Err(self.error("every entry needs a name, as in `key = value`"));
            };
            let key = key.to_string_lossy();
            entries.insert(key.clone(), self.child(format_args!(".{key}"), value));
        }
        self.charge_for(entries.len())?;
        Ok(entries)
    }

    /// As [`Self::entries`], with none for `nil`.
    pub fn entries_or_none(&self) -> Result<BTreeMap<String, Arg>> {
        self.given().map_or(Ok(BTreeMap::new()), Arg::entries)
    }

    /// The items of a list. A hole or a named key is an error, as its item would be dropped.
    pub fn list(&self) -> Result<Vec<Arg>> {
        let table = self.table("a list")?;
        let mut items = Vec::new();
        for value in table.sequence_values::<Value>() {
            items.push(self.child(format_args!("[{}]", items.len() + 1), value?));
        }
        self.charge_for(items.len())?;
        match table.pairs::<Value, Value>().count() {
            count if count == items.len() => Ok(items),
            _ if table.pairs::<Value, Value>().flatten().any(|(key, _)| !key.is_integer()) => {
                Err(self.error("expected a list, found a table with named keys; is a pair of braces missing?"))
            }
            _ => Err(self.error(format!("item {} of the list is nil", items.len() + 1))),
        }
    }

    /// The items of a list, or else the value alone; nothing for `nil`.
    pub fn one_or_many(&self) -> Result<Vec<Arg>> {
        match &self.value {
            Value::Nil => Ok(Vec::new()),
            Value::Table(table) if table.raw_len() > 0 || table.is_empty() => self.list(),
            _ => Ok(vec![self.clone()]),
        }
    }

    /// Calls it, and names the result as in `root(0.5)`.
    pub fn call(&self, shown: impl Display, args: impl IntoLuaMulti) -> Result<Arg> {
        let function = self.value.as_function().ok_or_else(|| self.expected("a function"))?;
        Ok(self.child(format_args!("({shown})"), in_script(&self.lua(), function, args)?))
    }

    /// A copy of the userdata of type `T` that it holds, if it holds one.
    pub fn object<T: Clone + 'static>(&self) -> Option<T> {
        self.value.as_userdata()?.borrow::<T>().ok().map(|object| T::clone(&object))
    }

    /// The entry of `choices` that it names.
    pub fn choice<T: Clone>(&self, choices: &[(&str, T)]) -> Result<T> {
        let name: String = self.read()?;
        let found = choices.iter().find(|(known, _)| *known == name).map(|(_, choice)| choice.clone());
        found.ok_or_else(|| self.error(unknown("value", &name, choices.iter().map(|(known, _)| *known))))
    }
}

/// Tables nested deeper than any option are shared, so the recursion is bounded.
fn copy(lua: &Lua, value: Value, copies: &mut HashMap<usize, Table>, depth: usize) -> Result<Value> {
    let Some(table) = value.as_table().filter(|_| depth < 16) else { return Ok(value) };
    if let Some(made) = copies.get(&table.to_pointer().addr()) {
        return Ok(Value::Table(made.clone()));
    }
    let made = lua.create_table()?;
    copies.insert(table.to_pointer().addr(), made.clone());
    for pair in table.pairs::<Value, Value>() {
        let (key, value) = pair?;
        made.raw_set(key, copy(lua, value, copies, depth + 1)?)?;
    }
    made.set_metatable(table.metatable())?;
    Ok(Value::Table(made))
}

/// An option table that is being read; see [`Arg::options`]. Ask for every key, even one that then goes unused.
pub(super) struct Options {
    whole: Arg,
    given: BTreeMap<String, Arg>,
    asked: RefCell<Vec<&'static str>>,
}

impl Options {
    /// The value of `key`, which is `nil` if it is absent.
    pub fn arg(&self, key: &'static str) -> Arg {
        self.asked.borrow_mut().push(key);
        self.given.get(key).cloned().unwrap_or_else(|| self.whole.child(format_args!(".{key}"), Value::Nil))
    }

    /// The value of `key`, if it is given.
    pub fn get<T: FromArg>(&self, key: &'static str) -> Result<Option<T>> {
        self.arg(key).read()
    }

    /// The value of `key`, or `default`.
    pub fn or<T: FromArg>(&self, key: &'static str, default: T) -> Result<T> {
        Ok(self.get(key)?.unwrap_or(default))
    }

    /// The entry of `choices` that `key` names, or `default`.
    pub fn choice<T: Clone>(&self, key: &'static str, default: T, choices: &[(&str, T)]) -> Result<T> {
        self.arg(key).given().map_or(Ok(default), |arg| arg.choice(choices))
    }

    /// The value of `key`, which must be given.
    pub fn require<T: FromArg>(&self, key: &'static str) -> Result<T> {
        self.get(key)?.ok_or_else(|| {
            let stray = nearest(key, self.unknown_keys()).filter(|typed| strsim::damerau_levenshtein(typed, key) <= 2);
            self.error(stray.map_or_else(|| format!("`{key}` is required"), |typed| unknown("key", typed, [key])))
        })
    }

    /// The table as a whole.
    pub fn whole(&self) -> &Arg {
        &self.whole
    }

    /// An error about the table as a whole.
    pub fn error(&self, cause: impl Display) -> mlua::Error {
        self.whole.error(cause)
    }

    fn unknown_keys(&self) -> impl Iterator<Item = &str> {
        self.given.keys().map(String::as_str).filter(|key| !self.asked.borrow().contains(key))
    }

    /// Fails on a key that has not been asked for. Call it early if long work follows the reading.
    pub fn refuse_unknown_keys(&self) -> Result<()> {
        match self.unknown_keys().next() {
            Some(key) => Err(self.error(unknown("key", key, self.asked.borrow().iter().copied()))),
            None => Ok(()),
        }
    }
}
