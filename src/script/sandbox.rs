//! A Lua state that repeats exactly, reaches nothing outside itself, and ends.

use super::object::define;
use crate::error::Error;
use mlua::chunk::{Chunk, ChunkMode};
use mlua::{HookTriggers, Lua, LuaOptions, Result, StdLib, Table, Value, VmState};
use std::cell::{Cell, RefCell};
use std::time::{Duration, Instant};

/// The most instructions that one scenario may run, about a second's worth. Stepping the solver costs none.
const MAX_INSTRUCTIONS: u64 = 100_000_000;
/// The most time that one scenario may spend outside the lab's functions. One instruction can copy a huge string, so
/// this ends the loops that counting does not.
const MAX_LUA_TIME: Duration = Duration::from_secs(8);
/// The most memory that one scenario's Lua values may take.
pub(super) const MAX_MEMORY_MIB: usize = 256;

/// Instructions between two looks at the budget.
const COUNT_EVERY: u32 = 10_000;
/// What a call into the lab costs, in instructions, so that a loop of them ends as soon as any other.
const CALL_COST: u64 = 50;
/// The chunk name of our own Lua code, which messages pass over.
pub(super) const OWN_CHUNK: &str = "[springlab]";

/// What a scenario may still spend.
struct Budget {
    instructions: Cell<u64>,
    time: Option<(Instant, Duration)>,
    /// The time spent outside the lab's functions, and when that was last brought up to date; `None` inside one.
    lua_time: Cell<(Duration, Option<Instant>)>,
    /// Once set, it is raised again wherever the script catches it.
    spent: RefCell<Option<String>>,
}

/// Makes a state with the repeatable library and its limits.
pub(super) fn new(time_limit: Option<Duration>) -> Result<Lua> {
    let libraries = StdLib::COROUTINE | StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::MATH;
    let lua = Lua::new_with(libraries, LuaOptions::default())?;
    let time = time_limit.map(|limit| (Instant::now(), limit));
    let lua_time = Cell::new((Duration::ZERO, Some(Instant::now())));
    lua.set_app_data(Budget { instructions: Cell::new(MAX_INSTRUCTIONS), time, lua_time, spent: RefCell::default() });
    lua.set_memory_limit(MAX_MEMORY_MIB << 20)?;
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(COUNT_EVERY), |lua, _| {
        charge(lua, COUNT_EVERY.into())?;
        count_lua_time(lua)?;
        check_time(lua).map(|()| VmState::Continue)
    })?;

    let globals = lua.globals();
    for name in ["dofile", "loadfile", "collectgarbage", "warn"] {
        globals.raw_remove(name)?;
    }
    replace_maths(&lua, &globals.get("math")?)?;
    replace_random(&lua, &globals.get("math")?)?;
    let is_fatal = lua.create_function(|lua, problem: Value| Ok(is_fatal(lua, &problem)))?;
    own_chunk(&lua, include_str!("lua/repeatable.lua")).call::<()>(is_fatal)?;
    Ok(lua)
}

/// Lua code of ours. An error inside it is blamed on the script's line that called it.
pub(super) fn own_chunk<'a>(lua: &Lua, code: &'a str) -> Chunk<'a> {
    lua.load(code).set_name(format!("={OWN_CHUNK}")).set_mode(ChunkMode::Text)
}

fn budget(lua: &Lua) -> mlua::AppDataRef<'_, Budget> {
    lua.app_data_ref().expect("every state is made with a budget")
}

/// The file and line of each Lua call in progress, innermost first.
pub(super) fn callers(lua: &Lua) -> impl Iterator<Item = (String, u32)> {
    let frame = |level| {
        lua.inspect_stack(level, |frame| {
            Some((frame.source().source?.strip_prefix('@')?.to_owned(), frame.current_line()? as u32))
        })
    };
    (0..).map_while(frame).flatten()
}

/// An error that ends the scenario even under `pcall`.
pub(super) fn fatal(lua: &Lua, cause: String) -> mlua::Error {
    // The instruction counter's errors get no traceback, so the line is put in here.
    let place = callers(lua).next().map(|(file, line)| format!("{file}:{line}: ")).unwrap_or_default();
    mlua::Error::runtime(budget(lua).spent.borrow_mut().get_or_insert(format!("{place}{cause}")))
}

/// Counts work done for the script as so many instructions.
pub(super) fn charge(lua: &Lua, instructions: u64) -> Result<()> {
    let budget = budget(lua);
    budget.instructions.set(budget.instructions.get().saturating_sub(instructions));
    if budget.instructions.get() > 0 && budget.spent.borrow().is_none() {
        return Ok(());
    }
    let millions = MAX_INSTRUCTIONS / 1_000_000;
    Err(fatal(lua, format!("the scenario has run {millions} million Lua instructions; is this an endless loop?")))
}

fn count_lua_time(lua: &Lua) -> Result<()> {
    let budget = budget(lua);
    let (before, Some(since)) = budget.lua_time.get() else { return Ok(()) };
    let now = Instant::now();
    // A longer gap means that the process was suspended.
    let spent = before + (now - since).min(Duration::from_secs(1));
    budget.lua_time.set((spent, Some(now)));
    if spent > MAX_LUA_TIME {
        let seconds = MAX_LUA_TIME.as_secs();
        return Err(fatal(lua, format!("the scenario's own code has run for {seconds} s; is this an endless loop?")));
    }
    Ok(())
}

/// A call into the lab. It costs a fixed number of instructions, and its time is not the script's.
pub(super) struct LabCall<'a> {
    lua: &'a Lua,
    is_outermost: bool,
}

impl<'a> LabCall<'a> {
    /// It lasts until it is dropped.
    pub fn begin(lua: &'a Lua) -> Result<Self> {
        charge(lua, CALL_COST)?;
        count_lua_time(lua)?;
        let time = &budget(lua).lua_time;
        let (spent, since) = time.get();
        time.set((spent, None));
        Ok(Self { lua, is_outermost: since.is_some() })
    }
}

impl Drop for LabCall<'_> {
    fn drop(&mut self) {
        let time = &budget(self.lua).lua_time;
        time.set((time.get().0, self.is_outermost.then(Instant::now)));
    }
}

/// Fails once the scenario's time limit has passed.
pub(super) fn check_time(lua: &Lua) -> Result<()> {
    let passed = budget(lua).time.filter(|(started, limit)| started.elapsed() > *limit);
    passed.map_or(Ok(()), |(_, limit)| Err(fatal(lua, over_time(limit))))
}

/// The cause to give when a scenario outlasts `limit`.
pub fn over_time(limit: Duration) -> String {
    format!("the scenario took more than its time limit of {} s", limit.as_secs_f64())
}

fn is_fatal(lua: &Lua, problem: &Value) -> bool {
    let fatal_in_itself = match problem {
        Value::String(text) => *text == "not enough memory",
        Value::Error(error) => {
            matches!(error.downcast_ref(), Some(Error::Machine(_)))
                || error.chain().any(|cause| matches!(cause.downcast_ref(), Some(mlua::Error::MemoryError(_))))
        }
        _ => false,
    };
    fatal_in_itself || budget(lua).spent.borrow().is_some()
}

/// The C library's results differ between systems; `libm`'s do not.
fn replace_maths(lua: &Lua, math: &Table) -> Result<()> {
    type Unary = fn(f64) -> f64;
    let unary: [(&str, Unary); 6] = [
        ("sin", libm::sin),
        ("cos", libm::cos),
        ("tan", libm::tan),
        ("asin", libm::asin),
        ("acos", libm::acos),
        ("exp", libm::exp),
    ];
    for (name, function) in unary {
        math.raw_set(name, lua.create_function(move |lua, x: f64| charge(lua, 10).map(|()| function(x)))?)?;
    }
    define(lua, math, "atan", |_, (y, x): (f64, Option<f64>)| Ok(libm::atan2(y, x.unwrap_or(1.0))))?;
    define(lua, math, "log", |_, (x, base): (f64, Option<f64>)| {
        Ok(match base {
            None => libm::log(x),
            Some(2.0) => libm::log2(x),
            Some(10.0) => libm::log10(x),
            Some(base) => libm::log(x) / libm::log(base),
        })
    })?;
    // Left by some builds for Lua 5.3's sake.
    ["cosh", "sinh", "tanh", "log10", "pow"].into_iter().try_for_each(|name| math.raw_remove(name))
}

/// Lua 5.4's own generator is the same everywhere; only its seeding from the clock has to go.
fn replace_random(lua: &Lua, math: &Table) -> Result<()> {
    let seed: mlua::Function = math.get("randomseed")?;
    seed.call::<()>(0)?;
    define(lua, math, "randomseed", move |_, (first, second): (Option<f64>, Option<i64>)| {
        let first =
            first.map_or(0, |number| if number.fract() == 0.0 { number as i64 } else { number.to_bits() as i64 });
        seed.call::<()>((first, second.unwrap_or(0)))
    })
}
