//! What dataframes cost a script.

use crate::base::dataframe::Dataframe;
use crate::script::budget::{charge, check_time};
use mlua::{Lua, Result};

/// Lua cannot see how large a dataframe is, so its garbage is collected each time that this many values have been made.
const CELLS_BETWEEN_COLLECTIONS: usize = 30_000_000;

/// The values made since Lua's garbage was last collected.
struct UncollectedCells(usize);

/// Counts the work on `cells` values against the script's limits.
pub(super) fn spend(lua: &Lua, cells: usize) -> Result<()> {
    let mut made = lua.remove_app_data::<UncollectedCells>().map_or(0, |it| it.0) + cells;
    if made > CELLS_BETWEEN_COLLECTIONS {
        lua.gc_collect()?;
        made = 0;
    }
    lua.set_app_data(UncollectedCells(made));
    check_time(lua)?;
    charge(lua, cells as u64)
}

pub(in crate::script) fn made(lua: &Lua, frame: crate::base::error::Result<Dataframe>) -> Result<Dataframe> {
    let frame = frame?;
    spend(lua, frame.rows() * frame.names().len())?;
    Ok(frame)
}
