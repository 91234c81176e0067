//! The Lua API: builds plans, runs them, records checks.
