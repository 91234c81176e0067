//! `lab.transfer`, `lab.load_face`, and the checks on a face's shapes.

use super::arg::{Arg, Options};
use super::budget::{charge, check_time};
use super::checks::Handling;
use super::context::Context;
use super::json::to_lua;
use super::object::{define, field, method, object};
use super::values::{NonNegative, Positive};
use super::vector::vector;
use crate::base::error::{At, unknown};
use crate::base::verdict::{Bounds, Verdict};
use crate::face::exam::{Allowance, Amplitude, CLOSED_M, Defect, Exam};
use crate::face::mesh::{Face, Morph};
use crate::face::transfer::{self, FaceFile, Landmark, Overlay};
use mlua::{Lua, Result, Table, Value};
use regex::Regex;
use std::path::{Path, PathBuf};
use std::rc::Rc;

/// A face and its shapes, as a script holds it.
#[derive(Clone)]
struct ScriptFace {
    file: Rc<FaceFile>,
    exam: Rc<Exam>,
}

object!(ScriptFace, "Face", "a face from `lab.transfer` or `lab.load_face`");

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "transfer", |lua, table: Value| Arg::new(lua, "transfer", table).options(transferred))?;
    define(lua, lab, "load_face", |lua, (path, table): (Value, Value)| {
        let path = Arg::new(lua, "load_face", path);
        path.with(table).options(|keys| loaded(&path.read::<PathBuf>()?, keys))
    })?;
    field(lua, "shapes", |_, face: &ScriptFace| {
        Ok(face.exam.face.morphs.iter().map(|morph| morph.name.clone()).collect::<Vec<_>>())
    })?;
    method(lua, "measure", |lua, ScriptFace { exam, .. }: &ScriptFace, shape: Value| {
        let shape = Arg::new(lua, "measure", shape);
        let morph = morph_named(&exam.face, &shape.read::<String>()?, &shape)?;
        to_lua(lua, &serde_json::to_value(exam.measure(morph)).at("measure")?)
    })?;
    field(lua, "vertices", |_, face: &ScriptFace| Ok(face.exam.face.mesh.positions.len()))?;
    method(lua, "position", |lua, ScriptFace { exam, .. }: &ScriptFace, (vertex, shapes): (Value, Value)| {
        let (vertex, positions) = (Arg::new(lua, "position", vertex), &exam.face.mesh.positions);
        let index: u32 = vertex.read()?;
        let beyond = || vertex.error(format!("there is no vertex {index}: the {} are counted from 0", positions.len()));
        let mut position = *positions.get(index as usize).ok_or_else(beyond)?;
        for (morph, weight) in weighted(&exam.face, &vertex.with(shapes))? {
            if let Ok(found) = morph.moves.binary_search_by_key(&index, |(vertex, _)| *vertex) {
                position += morph.moves[found].1.as_dvec3() * weight;
            }
        }
        vector(lua, position * exam.unit())
    })?;
    method(lua, "save", |lua, face: &ScriptFace, name: Value| {
        let name: String = Arg::new(lua, "save", name).read()?;
        FaceFile::can_write(name.as_ref())?;
        Context::of(lua).attach(lua, &name, face.file.to_glb(&face.exam.face.morphs)?)
    })?;
    for defect in Defect::ALL {
        define_check(lua, lab, defect.kind(), move |exam, shapes, keys| {
            let max = keys.get::<u32>("max")?.map(|max| max as usize);
            let max_worst = if defect == Defect::Tears { keys.get::<NonNegative>("max_worst")? } else { None };
            Ok(exam.defect(defect, shapes, Allowance { max, max_worst: max_worst.map(|most| most.0) })?)
        })?;
    }
    define_check(lua, lab, "closes", |exam, shapes, keys| {
        Ok(exam.closes(shapes, keys.or("max", Positive(CLOSED_M))?.0)?)
    })?;
    define_check(lua, lab, "amplitude", |exam, shapes, keys| {
        let mut limits = Amplitude::default();
        if exam.has_template() {
            let bound = |key, usual| keys.get::<Positive>(key).map(|given| given.map(|bound| bound.0).or(usual));
            let ratio =
                Bounds { min: bound("min_ratio", limits.ratio.min)?, max: bound("max_ratio", limits.ratio.max)? };
            limits.ratio = ratio.validated(["min_ratio", "max_ratio"])?;
        } else {
            limits.min = keys.or("min", Positive(limits.min))?.0;
        }
        Ok(exam.amplitude(shapes, limits)?)
    })
}

fn morph_named<'a>(face: &'a Face, name: &str, place: &Arg) -> Result<&'a Morph> {
    face.morph(name).ok_or_else(|| place.error(unknown("shape", name, face.morphs.iter().map(|it| face.label(it)))))
}

/// No shape, one by its name, or a table of weights by name.
fn weighted<'a>(face: &'a Face, shapes: &Arg) -> Result<Vec<(&'a Morph, f64)>> {
    if shapes.value.is_string() {
        return Ok(vec![(morph_named(face, &shapes.read::<String>()?, shapes)?, 1.0)]);
    }
    let entries = shapes.entries_or_none()?;
    entries.iter().map(|(name, weight)| Ok((morph_named(face, name, weight)?, weight.read()?))).collect()
}

fn pass_on_warnings(keys: &Options, overlay: &Overlay) -> Result<()> {
    let lua = keys.whole().lua();
    overlay.warnings.iter().try_for_each(|warning| Context::of(&lua).warn(&lua, warning.clone()))
}

fn define_check(
    lua: &Lua,
    lab: &Table,
    kind: &'static str,
    judge: impl Fn(&Exam, Option<&Regex>, &Options) -> Result<Verdict> + 'static,
) -> Result<()> {
    define(lua, &lab.raw_get("check")?, kind, move |lua, (face, table): (Value, Value)| {
        let face = Arg::new(lua, format!("check.{kind}"), face);
        let ScriptFace { exam, .. } = face.read()?;
        charge(lua, exam.face.mesh.positions.len() as u64 * 10)?;
        let read = |keys: &Options| Ok((Handling::read(keys)?, judge(&exam, keys.get("shapes")?.as_ref(), keys)?));
        let (handling, verdict) = face.with(table).options(read)?;
        check_time(lua)?;
        handling.conclude(lua, verdict, None)
    })
}

fn landmarks(keys: &Options) -> Result<Vec<Landmark>> {
    let pairs: Vec<[u32; 2]> = keys.or("landmarks", Vec::new())?;
    Ok(pairs.into_iter().map(|pair| pair.map(|vertex| vertex as usize)).collect())
}

fn transferred(keys: &Options) -> Result<ScriptFace> {
    let (template, target): (PathBuf, PathBuf) = (keys.require("template")?, keys.require("target")?);
    let (mesh, rule): (Option<Regex>, _) = (keys.get("mesh")?, keys.arg("rule"));
    let named = rule.read::<Option<String>>()?.map(|name| name.parse()).transpose();
    let options = transfer::TransferOptions {
        rule: named.map_err(|cause: String| rule.error(cause))?.unwrap_or_default(),
        amplitude: keys.or("amplitude", 1.0)?,
        shapes: keys.get("shapes")?,
        landmarks: landmarks(keys)?,
        faults: keys.arg("faults").read()?,
    };
    keys.refuse_unknown_keys()?;
    let (template, file) = (FaceFile::open(&template, None)?.face, FaceFile::open(&target, mesh.as_ref())?);
    let made = transfer::transfer(&template, &file.face, &options, &|_| ())?;
    check_time(&keys.whole().lua())?;
    pass_on_warnings(keys, &made.overlay)?;
    let exam = Exam::new(Face { morphs: made.morphs, ..file.face.clone() }, None);
    Ok(ScriptFace { exam: exam.against(&template, &made.overlay, options.amplitude)?.into(), file: file.into() })
}

fn loaded(path: &Path, keys: &Options) -> Result<ScriptFace> {
    let (template, mesh): (Option<PathBuf>, Option<Regex>) = (keys.get("template")?, keys.get("mesh")?);
    let (unit, landmarks) = (keys.get::<Positive>("unit")?, landmarks(keys)?);
    keys.refuse_unknown_keys()?;
    let file = FaceFile::open(path, mesh.as_ref())?;
    let mut exam = Exam::new(file.face.clone(), unit.map(|unit| unit.0));
    if let Some(template) = template {
        let template = FaceFile::open(&template, None)?.face;
        let mut overlay = transfer::overlay(&template, &file.face, &landmarks)?;
        overlay.warnings.extend(exam.unmatched(&template));
        pass_on_warnings(keys, &overlay)?;
        exam = exam.against(&template, &overlay, 1.0)?;
    }
    check_time(&keys.whole().lua())?;
    Ok(ScriptFace { file: file.into(), exam: exam.into() })
}
