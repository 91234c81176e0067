//! The tables that a report has of a sweep. Each row leads to its world's worst frame.

use super::options::Written;
use crate::base::verdict::{Status, Verdict, amount};
use crate::results::outcome::{Listing, Moment, RowLead, RunRecord};
use crate::script::budget::check_time;
use crate::script::context::Context;
use crate::search::sweep::{Results, WorldName};
use mlua::{Lua, Result};
use serde_json::{Map, Value as Json, json};

/// The failing worlds that are listed for one check, and for all of a sweep's. Each is run again in full.
const LISTED_WORLDS: usize = 10;
const LISTED_IN_ALL: usize = 40;

/// A finished sweep.
pub(super) struct SweepTables<'a> {
    pub written: &'a Written,
    pub results: &'a Results,
    /// Which of the scenario's sweeps it is, from 0.
    pub number: usize,
    /// For each check, its verdict on some world.
    pub samples: &'a [Verdict],
    /// For each check, its worst world's run.
    pub worst: &'a [Moment],
}

/// A world's cells, by column.
pub(super) fn world_row(written: &Written, results: &Results, world: usize) -> Map<String, Json> {
    let (study, row) = (&written.study, results.row(world));
    let mut cells = Map::from_iter([("world".into(), json!(world + 1))]);
    let values = study.axes.iter().zip(results.space.values(world));
    cells.extend(values.map(|(axis, value)| (axis.name.clone(), axis.cell(value))));
    for (criterion, finding) in study.criteria.iter().zip(&row.findings) {
        cells.extend(criterion.figure_columns().into_iter().zip(finding.figures.map(|figure| json!(figure))));
        cells.insert(criterion.status_column(), json!(finding.status));
    }
    cells.extend([("passed".into(), json!(row.passes())), ("fingerprint".into(), json!(row.fingerprint))]);
    cells.insert("backend".into(), row.backend_name().into());
    cells
}

impl SweepTables<'_> {
    /// The failing worlds of each check that has any, then every check's worst. `mapped` says which checks have a plot.
    pub fn record(&self, lua: &Lua, mapped: &[bool]) -> Result<()> {
        let mut failing: Vec<usize> = (0..self.samples.len()).filter(|&check| self.failing(check) > 0).collect();
        failing.sort_by_key(|&check| !self.is_judged(check));
        for &check in &failing {
            let most = (LISTED_IN_ALL / failing.len()).clamp(1, LISTED_WORLDS);
            Context::of(lua).record_table(lua, self.failing_worlds(lua, check, most)?)?;
        }
        Context::of(lua).record_table(lua, self.worst_worlds(mapped))
    }

    fn failing(&self, check: usize) -> usize {
        self.results.count(check, Status::Fail)
    }

    /// Whether the check records a verdict, rather than being only mapped.
    fn is_judged(&self, check: usize) -> bool {
        self.written.asked[check].handling.record
    }

    fn lead(&self, world: usize, moment: Moment) -> RowLead {
        RowLead { moment, world: Some(WorldName { sweep: self.number, world }.to_string()) }
    }

    fn failing_worlds(&self, lua: &Lua, check: usize, most: usize) -> Result<Listing> {
        let (study, failing) = (&self.written.study, self.failing(check));
        let (name, worlds) =
            (&study.criteria[check].name, self.results.worst(check, &self.samples[check], most.min(failing)));
        let title = match self.is_judged(check) {
            true => format!("{name}: the worst {} of {failing} failing worlds", worlds.len()),
            false => format!(
                "{name}, which is only mapped and fails nothing: the worst {} of {failing} worlds past its limit",
                worlds.len()
            ),
        };
        let mut leads = vec![self.lead(worlds[0], self.worst[check].clone())];
        for &world in &worlds[1..] {
            leads.push(self.lead(world, self.moment(lua, check, world)?));
        }
        let rows: Vec<_> = worlds.iter().map(|&world| world_row(self.written, self.results, world)).collect();
        let columns: Vec<String> = rows[0].keys().cloned().collect();
        let units = columns.iter().map(|column| self.unit(column).into()).collect();
        let rows = rows.iter().map(|row| row.values().cloned().collect()).collect();
        Ok(Listing { units, leads, ..Listing::new(title, columns, rows) })
    }

    /// Runs a world to be shown. It is none of the scenario's runs, whose number its baseline holds.
    fn moment(&self, lua: &Lua, check: usize, world: usize) -> Result<Moment> {
        check_time(lua)?;
        let (context, study) = (Context::of(lua), &self.written.study);
        let (solver, values) = (self.written.solver(&context.lab), self.results.space.values(world));
        let (run, verdicts) = study.examined(solver, &|retime| self.written.motion(retime), &values)?;
        let mut moment = Moment::in_own_run(&verdicts[check], RunRecord::from(&run));
        crate::report::condense_moment(&mut moment);
        Ok(moment)
    }

    fn unit(&self, column: &str) -> &str {
        let study = &self.written.study;
        let of_check = || Some(self.samples[study.criteria.iter().position(|it| it.name == column)?].unit.as_str());
        study.axes.iter().find(|axis| axis.name == column).map(|axis| axis.unit()).or_else(of_check).unwrap_or_default()
    }

    fn worst_worlds(&self, mapped: &[bool]) -> Listing {
        let row = |(check, sample): (usize, &Verdict)| {
            let world = self.results.worst(check, sample, 1)[0];
            let figure = Some(self.results.row(world).findings[check].figures[0]).filter(|figure| figure.is_finite());
            let notes = [
                (!self.is_judged(check)).then_some("only mapped, so it fails nothing"),
                (!mapped[check]).then_some("no map, as every cell would be alike"),
            ];
            let cells = vec![
                json!(self.written.study.criteria[check].name),
                json!(world + 1),
                json!(figure.map(|figure| amount(figure.into(), &sample.unit))),
                json!(self.failing(check)),
                json!(notes.into_iter().flatten().collect::<Vec<_>>().join("; ")),
            ];
            (cells, self.lead(world, self.worst[check].clone()))
        };
        let (rows, leads) = self.samples.iter().enumerate().map(row).unzip();
        let columns = ["check", "worst world", "its figure", "worlds past the limit", ""].map(String::from).into();
        let title = format!("Each check's worst of {} worlds", self.results.space.worlds);
        Listing { leads, ..Listing::new(title, columns, rows) }
    }
}
