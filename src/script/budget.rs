//! What a scenario's own code may spend. It is counted and never timed, so a busy machine changes no verdict.

use super::watchdog::{Pulse, over_time};
use mlua::{FromLuaMulti, Function, HookTriggers, IntoLuaMulti, Lua, Result, VmState};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// What each row of a run adds, so that a script can go through all that it has recorded. Reading a row's three
/// positions and taking an angle between them costs about a tenth of these instructions.
const INSTRUCTIONS_A_ROW: u64 = 5_000;
const BYTES_A_ROW: usize = 512;
/// Instructions between two looks at the budget.
const COUNT_EVERY: u32 = 2_000;
/// What a call into the lab costs, in instructions, so that a loop of them ends as any other does.
const CALL_COST: u64 = 50;
/// How many bytes that the lab makes for a script cost one instruction. This bounds what an endless loop can make.
const BYTES_AN_INSTRUCTION: usize = 4;

/// What a scenario may spend before its runs add to that. Stepping the solver costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ScriptLimits {
    pub million_instructions: u32,
    /// For its Lua values.
    pub memory_mib: u32,
}

impl Default for ScriptLimits {
    fn default() -> Self {
        Self { million_instructions: 500, memory_mib: 256 }
    }
}

struct Budget {
    allowed: Cell<u64>,
    used: Cell<u64>,
    allowed_bytes: Cell<usize>,
    time_limit: Option<(Instant, Duration)>,
    pulse: Arc<Pulse>,
    /// Once set, it is raised again wherever the script catches it.
    spent: RefCell<Option<String>>,
}

/// Gives `lua` a fresh budget.
pub(super) fn install(lua: &Lua, limits: ScriptLimits, time_limit: Option<Duration>) -> Result<()> {
    let bytes = (limits.memory_mib as usize).saturating_mul(1 << 20);
    lua.set_memory_limit(bytes)?;
    lua.set_app_data(Budget {
        allowed: Cell::new(u64::from(limits.million_instructions) * 1_000_000),
        used: Cell::new(0),
        allowed_bytes: Cell::new(bytes),
        time_limit: time_limit.map(|limit| (Instant::now(), limit)),
        pulse: Pulse::of_this_thread(),
        spent: RefCell::default(),
    });
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(COUNT_EVERY), |lua, _| {
        charge(lua, COUNT_EVERY.into())?;
        check_time(lua).map(|()| VmState::Continue)
    })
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

/// Whether a [`fatal`] error has been raised.
pub(super) fn is_spent(lua: &Lua) -> bool {
    budget(lua).spent.borrow().is_some()
}

/// Adds what it takes to work through so many rows of a run.
pub(super) fn allow_for_rows(lua: &Lua, rows: usize) -> Result<()> {
    let budget = budget(lua);
    budget.allowed.update(|allowed| allowed + rows as u64 * INSTRUCTIONS_A_ROW);
    budget.allowed_bytes.update(|bytes| bytes.saturating_add(rows.saturating_mul(BYTES_A_ROW)));
    lua.set_memory_limit(budget.allowed_bytes.get()).map(drop)
}

/// The cause to give when Lua has run out of memory.
pub(super) fn out_of_memory(lua: &Lua) -> String {
    let mib = budget(lua).allowed_bytes.get() >> 20;
    format!("the scenario's Lua values take more than {mib} MiB; `--max-memory` allows more")
}

/// Counts work done for the script as so many instructions.
pub(super) fn charge(lua: &Lua, instructions: u64) -> Result<()> {
    let budget = budget(lua);
    budget.used.update(|used| used.saturating_add(instructions));
    budget.pulse.count(budget.used.get());
    if budget.used < budget.allowed && budget.spent.borrow().is_none() {
        return Ok(());
    }
    let cause = format!("the scenario has run {} million Lua instructions", budget.allowed.get() / 1_000_000);
    Err(fatal(lua, format!("{cause} (`--max-instructions` allows more); is this an endless loop?")))
}

/// Counts bytes that the lab makes for the script outside Lua's memory.
pub(super) fn charge_for_bytes(lua: &Lua, bytes: usize) -> Result<()> {
    charge(lua, (bytes / BYTES_AN_INSTRUCTION) as u64)
}

/// Fails once the scenario has timed out.
pub(super) fn check_time(lua: &Lua) -> Result<()> {
    let passed = budget(lua).time_limit.filter(|(started, limit)| started.elapsed() > *limit);
    let cause = passed.map(|(_, limit)| over_time(limit)).or_else(|| budget(lua).pulse.time_out());
    cause.map_or(Ok(()), |cause| Err(fatal(lua, cause)))
}

/// Does the lab's `work` for the script, at the cost of one call.
pub(super) fn in_lab<R>(lua: &Lua, work: impl FnOnce() -> Result<R>) -> Result<R> {
    charge(lua, CALL_COST)?;
    let pulse = budget(lua).pulse.clone();
    pulse.watched(false, work)
}

/// Calls a function of the script's.
pub(super) fn in_script<R: FromLuaMulti>(lua: &Lua, function: &Function, args: impl IntoLuaMulti) -> Result<R> {
    let pulse = budget(lua).pulse.clone();
    pulse.watched(true, || function.call(args))
}
