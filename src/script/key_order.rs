//! Finding the first key of a table without sorting its keys.

use mlua::{Function, Lua, Result, ffi};
use std::ffi::c_int;

/// The Lua function `scan(t, known)`. It gives the least number and the least string among the keys of `t`, how many
/// keys there are, and whether the table `known` has them all.
pub(super) fn scanner(lua: &Lua) -> Result<Function> {
    // SAFETY: `scan` keeps the stack balanced, holds nothing that needs dropping, and checks its arguments.
    unsafe { lua.create_c_function(scan) }
}

/// A script may ask whether a large table is empty on every frame, so this stays on Lua's stack and copies nothing.
unsafe extern "C-unwind" fn scan(state: *mut ffi::lua_State) -> c_int {
    const TABLE: c_int = 1;
    const KNOWN: c_int = 2;
    const LEAST_NUMBER: c_int = 3;
    const LEAST_STRING: c_int = 4;
    const KEY: c_int = 5;
    // SAFETY: Lua gives a C function 20 free slots, of which this uses six.
    unsafe {
        ffi::luaL_checktype(state, TABLE, ffi::LUA_TTABLE);
        ffi::lua_settop(state, KNOWN);
        ffi::lua_settop(state, KEY);
        let (mut count, mut all_known) = (0, ffi::lua_type(state, KNOWN) == ffi::LUA_TTABLE);
        while ffi::lua_next(state, TABLE) != 0 {
            let least = match ffi::lua_type(state, KEY) {
                ffi::LUA_TNUMBER => Some(LEAST_NUMBER),
                ffi::LUA_TSTRING => Some(LEAST_STRING),
                _ => None,
            };
            if let Some(least) = least
                && (ffi::lua_type(state, least) == ffi::LUA_TNIL
                    || ffi::lua_compare(state, KEY, least, ffi::LUA_OPLT) != 0)
            {
                ffi::lua_copy(state, KEY, least);
            }
            if all_known {
                ffi::lua_pushvalue(state, KEY);
                all_known = ffi::lua_rawget(state, KNOWN) != ffi::LUA_TNIL;
            }
            ffi::lua_settop(state, KEY);
            count += 1;
        }
        ffi::lua_pushinteger(state, count);
        ffi::lua_pushboolean(state, all_known.into());
    }
    4
}
