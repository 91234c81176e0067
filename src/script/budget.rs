//! What a scenario's own code may spend, so that an endless loop ends soon with its line.

use super::watchdog::{Pulse, over_time};
use cpu_time::ThreadTime;
use mlua::{FromLuaMulti, Function, HookTriggers, IntoLuaMulti, Lua, Result, VmState};
use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The instructions that a scenario starts with. Stepping the solver costs none.
const INSTRUCTIONS: u64 = 100_000_000;
/// What each row of a run adds, so that a script can go through all that it has recorded.
const INSTRUCTIONS_A_ROW: u64 = 500;
/// The processor time that comes with each instruction. One instruction can copy a huge string, so this ends the loops
/// that counting does not.
const NANOSECONDS_AN_INSTRUCTION: u64 = 15;
/// Instructions between two looks at the budget.
const COUNT_EVERY: u32 = 2_000;
/// What a call into the lab costs, in instructions, so that a loop of them ends as soon as any other.
const CALL_COST: u64 = 50;
/// How much of the time in one call into the lab is the script's.
const CALL_TIME: Duration = Duration::from_micros(500);
/// How much time passes between two readings of the processor's clock, which is slow to read.
const CONFIRM_EVERY: Duration = Duration::from_millis(10);

struct Budget {
    allowed: Cell<u64>,
    used: Cell<u64>,
    /// Since when the script's time has not been counted. `None` inside the lab, and until a function that the lab calls
    /// has run for a while, as what is called on every frame is bounded by the limit on frames.
    since: Cell<Option<Instant>>,
    own_time: RefCell<OwnTime>,
    time_limit: Option<(Instant, Duration)>,
    pulse: Arc<Pulse>,
    /// Once set, it is raised again wherever the script catches it.
    spent: RefCell<Option<String>>,
}

/// The script's time by the wall clock, less what its thread spent waiting for a busy machine.
struct OwnTime {
    confirmed: Duration,
    unconfirmed: Duration,
    confirmed_at: ThreadTime,
}

impl OwnTime {
    fn add(&mut self, time: Duration) {
        self.unconfirmed += time;
        if self.unconfirmed > CONFIRM_EVERY {
            let confirmed = self.confirmed + self.unconfirmed.min(self.confirmed_at.elapsed());
            *self = Self::from(confirmed);
        }
    }
}

impl From<Duration> for OwnTime {
    fn from(confirmed: Duration) -> Self {
        Self { confirmed, unconfirmed: Duration::ZERO, confirmed_at: ThreadTime::now() }
    }
}

/// Gives `lua` a fresh budget.
pub(super) fn install(lua: &Lua, time_limit: Option<Duration>) -> Result<()> {
    lua.set_app_data(Budget {
        allowed: Cell::new(INSTRUCTIONS),
        used: Cell::new(0),
        since: Cell::new(None),
        own_time: RefCell::new(Duration::ZERO.into()),
        time_limit: time_limit.map(|limit| (Instant::now(), limit)),
        pulse: Pulse::of_this_thread(),
        spent: RefCell::default(),
    });
    lua.set_global_hook(HookTriggers::new().every_nth_instruction(COUNT_EVERY), |lua, _| {
        budget(lua).pulse.beat();
        charge(lua, COUNT_EVERY.into())?;
        count_time(lua, Instant::now())?;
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

/// Adds what it takes to read so many rows of a run.
pub(super) fn allow_for_rows(lua: &Lua, rows: usize) {
    budget(lua).allowed.update(|allowed| allowed + rows as u64 * INSTRUCTIONS_A_ROW);
}

/// Counts work done for the script as so many instructions.
pub(super) fn charge(lua: &Lua, instructions: u64) -> Result<()> {
    let budget = budget(lua);
    budget.used.update(|used| used.saturating_add(instructions));
    if budget.used < budget.allowed && budget.spent.borrow().is_none() {
        return Ok(());
    }
    let millions = budget.allowed.get() / 1_000_000;
    Err(fatal(lua, format!("the scenario has run {millions} million Lua instructions; is this an endless loop?")))
}

fn count_time(lua: &Lua, now: Instant) -> Result<()> {
    let budget = budget(lua);
    let Some(since) = budget.since.replace(Some(now)) else { return Ok(()) };
    budget.own_time.borrow_mut().add(now - since);
    let allowed = Duration::from_nanos(budget.allowed.get() * NANOSECONDS_AN_INSTRUCTION);
    if budget.own_time.borrow().confirmed <= allowed {
        return Ok(());
    }
    let seconds = allowed.as_secs_f64();
    Err(fatal(lua, format!("the scenario's own code has run for {seconds:.1} s; is this an endless loop?")))
}

/// Fails once the scenario's time limit has passed.
pub(super) fn check_time(lua: &Lua) -> Result<()> {
    let passed = budget(lua).time_limit.filter(|(started, limit)| started.elapsed() > *limit);
    passed.map_or(Ok(()), |(_, limit)| Err(fatal(lua, over_time(limit))))
}

/// Does the lab's `work` for the script, at the cost of one call.
pub(super) fn in_lab<R>(lua: &Lua, work: impl FnOnce() -> Result<R>) -> Result<R> {
    charge(lua, CALL_COST)?;
    let started = budget(lua).since.get().map(|_| Instant::now());
    started.map_or(Ok(()), |now| count_time(lua, now))?;
    budget(lua).since.set(None);
    let pulse = budget(lua).pulse.clone();
    let result = pulse.watched(false, work);
    // What is taken off now is counted the next time.
    let resumed = |started: Instant| Instant::now() - started.elapsed().min(CALL_TIME);
    budget(lua).since.set(started.map(resumed));
    result
}

/// Calls a function of the script's.
pub(super) fn in_script<R: FromLuaMulti>(lua: &Lua, function: &Function, args: impl IntoLuaMulti) -> Result<R> {
    let pulse = budget(lua).pulse.clone();
    let result = pulse.watched(true, || function.call(args));
    budget(lua).since.set(None);
    result
}
