//! `lab.avatar` and `lab.rig`, and the object that they return.

use super::arg::{Arg, FromArg, Options};
use super::context::Context;
use super::json::to_lua;
use super::limit::LimitOrNone;
use super::names::{chain_names, find_node, joint_labels, selected};
use super::object::{define, method, object};
use super::rig::{build, find_groups, joint_change, require_a_change};
use crate::avatar::named;
use crate::avatar::rig::{Rig, Version};
use crate::avatar::vrm::{self, Gltf, LoadOptions};
use crate::base::fault::{Faults, Subject};
use mlua::{Lua, Result, Table, Value};
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

/// An avatar as the way to make its rig, since a run's faults and `default_drag` bear on loading. It never changes.
#[derive(Clone)]
pub(super) struct Avatar(Rc<Making>);

struct Making {
    origin: Origin,
    /// The rig that was made last, and how.
    made: RefCell<Option<(LoadOptions, Arc<Rig>)>>,
}

type Editor = fn(&mut Rig, &Options) -> Result<()>;
/// The methods that give an edited copy.
const EDITS: [(&str, Editor); 4] = [
    ("with_joints", edit_joints),
    ("with_chains", edit_chains),
    ("with_colliders", edit_colliders),
    ("only", keep_only),
];

type Edit = dyn Fn(Rig) -> Result<Rig>;

enum Origin {
    Built(Arc<Rig>),
    /// `path` is there if the document is that file's as it stands.
    Document {
        gltf: Arc<Gltf>,
        path: Option<PathBuf>,
        strict: bool,
        faults: Faults,
    },
    Edited(Avatar, Box<Edit>),
}

object!(Avatar, "Avatar");

impl Avatar {
    /// Makes the rig at once, so that an error is at the line that asked for it.
    fn new(lua: &Lua, origin: Origin) -> Result<Self> {
        let avatar = Self(Rc::new(Making { origin, made: RefCell::default() }));
        super::budget::charge(lua, 500 * avatar.as_loaded(lua)?.nodes.len() as u64)?;
        Ok(avatar)
    }

    /// The rig under the command line's faults.
    pub fn as_loaded(&self, lua: &Lua) -> Result<Arc<Rig>> {
        self.rig(Context::of(lua).faults(), LoadOptions::default().default_drag)
    }

    /// The rig for a run with these faults and this default drag.
    pub fn rig(&self, faults: &Faults, default_drag: f64) -> Result<Arc<Rig>> {
        let faults: Faults = faults.iter().filter(|fault| fault.subject() == Subject::Loader).collect();
        let wanted = LoadOptions { strict: false, default_drag, faults };
        if let Some((_, rig)) = self.0.made.borrow().as_ref().filter(|(made, _)| *made == wanted) {
            return Ok(rig.clone());
        }
        let rig = match &self.0.origin {
            Origin::Built(rig) => rig.clone(),
            Origin::Document { gltf, strict, faults, .. } => {
                let faults = faults.iter().chain(wanted.faults.iter()).collect();
                Arc::new(named::with_source(gltf, &LoadOptions { strict: *strict, default_drag, faults })?)
            }
            Origin::Edited(base, edit) => Arc::new(edit(Rig::clone(&*base.rig(&wanted.faults, default_drag)?))?),
        };
        self.0.made.replace(Some((wanted, rig.clone())));
        Ok(rig)
    }

    /// The document that it was read from, or else one written from its rig.
    pub fn document(&self, lua: &Lua, version: Option<Version>) -> Result<Gltf> {
        match (&self.0.origin, version) {
            (Origin::Document { gltf, .. }, None) => Ok(Gltf::clone(gltf)),
            _ => {
                let rig = self.as_loaded(lua)?;
                Ok(vrm::export(&rig, version.unwrap_or(rig.version))?)
            }
        }
    }

    /// The file that it came from, with the springs of `wanted`: its rig under `default_drag`, perhaps edited further.
    pub fn file_with(&self, wanted: &Rig, default_drag: f64) -> Result<Vec<u8>> {
        let (gltf, path) = match &self.0.origin {
            Origin::Edited(base, _) => return base.file_with(wanted, default_drag),
            Origin::Built(_) => return Ok(vrm::export(wanted, wanted.version)?.to_glb()?),
            Origin::Document { gltf, path, .. } => (gltf, path),
        };
        // A document that was patched or made in the script has no bytes of its own to keep.
        let unpatched = path.as_ref().map(|path| named::whole_file(&path.to_string_lossy(), Path::new("")));
        let (file, document) = unpatched.unwrap_or_else(|| gltf.packed().and_then(|it| Ok((it.to_glb()?, it))))?;
        let options = LoadOptions { default_drag, ..LoadOptions::default() };
        Ok(vrm::with_springs(&file, &document, wanted, &options).map_err(|error| error.within(&gltf.name))?)
    }

    /// A copy whose rig is edited by reading `table`. Edits do not pile up without bound.
    fn edited(&self, table: &Arg, edit: Editor) -> Result<Self> {
        /// The most edits that may lie between a loaded avatar and one that is used.
        const MAX_EDITS: usize = 500;
        let bases = std::iter::successors(Some(self), |avatar| match &avatar.0.origin {
            Origin::Edited(base, _) => Some(base),
            _ => None,
        });
        if bases.count() > MAX_EDITS {
            return Err(table.error(format!("the avatar has been edited more than {MAX_EDITS} times in a row")));
        }
        let kept = table.snapshot()?;
        let edit = move |mut rig| kept.options(|keys| edit(&mut rig, keys)).map(|()| rig);
        Self::new(&table.lua(), Origin::Edited(self.clone(), Box::new(edit)))
    }
}

/// An avatar object, a path, or `builtin:mannequin`.
impl FromArg for Avatar {
    fn from_arg(arg: &Arg) -> Result<Self> {
        if !arg.value.is_string() {
            return arg
                .object()
                .ok_or_else(|| arg.expected("a path, \"builtin:mannequin\", a `lab.rig` or a `lab.avatar`"));
        }
        Self::new(
            &arg.lua(),
            Origin::Document { gltf: opened(arg)?, path: Some(arg.read()?), strict: false, faults: Faults::default() },
        )
    }
}

/// The document at a path. Every run keeps its avatar's, textures and all, so a scenario reads each file once.
fn opened(path: &Arg) -> Result<Arc<Gltf>> {
    let (context, path) = (path.context(), path.read::<PathBuf>()?);
    let mut documents = context.documents.borrow_mut();
    if !documents.contains_key(&path) {
        documents.insert(path.clone(), named::document(&path.to_string_lossy(), Path::new(""))?.into());
    }
    Ok(documents[&path].clone())
}

impl FromArg for Version {
    fn from_arg(arg: &Arg) -> Result<Self> {
        arg.choice(&[("0.x", Self::Vrm0), ("1.0", Self::Vrm1), ("bare", Self::Bare)])
    }
}

pub(super) fn register(lua: &Lua, lab: &Table) -> Result<()> {
    define(lua, lab, "rig", |lua, table: Value| {
        let mut rig = build(&Arg::new(lua, "rig", table))?;
        rig.warnings = vrm::lint(&rig)?;
        Avatar::new(lua, Origin::Built(rig.into()))
    })?;
    define(lua, lab, "avatar", |lua, given: Value| {
        let arg = Arg::new(lua, "avatar", given);
        if arg.value.is_table() { arg.options(load) } else { arg.read() }
    })?;
    method(lua, "save", |lua, avatar: &Avatar, name: Value| {
        let name = super::values::file_name(&Arg::new(lua, "save", name))?;
        let default_drag = LoadOptions::default().default_drag;
        Context::of(lua).attach(
            lua,
            &name,
            avatar.file_with(&*avatar.rig(&Faults::default(), default_drag)?, default_drag)?,
        )
    })?;
    for (name, edit) in EDITS {
        method(lua, name, move |lua, avatar: &Avatar, table: Value| avatar.edited(&Arg::new(lua, name, table), edit))?;
    }
    Ok(())
}

fn load(keys: &Options) -> Result<Avatar> {
    let lua = keys.whole().lua();
    let (from, document, version) = (keys.arg("from"), keys.arg("document"), keys.get("version")?);
    let (patch, strict, faults) = (keys.arg("patch"), keys.or("strict", false)?, keys.arg("faults").read()?);
    keys.refuse_unknown_keys()?;
    let mut gltf = match (from.given(), document.given()) {
        // A file is not loaded before it is patched, as the patch may be what mends it.
        (Some(path), None) if path.value.is_string() && version.is_none() => opened(path)?,
        (Some(from), None) => from.read::<Avatar>()?.document(&lua, version)?.into(),
        (None, Some(_)) if version.is_some() => return Err(keys.error("`version` converts an avatar given as `from`")),
        (None, Some(document)) => Gltf::from_json(read_document(document)?, "document").into(),
        _ => return Err(keys.error("give either `from` or `document`")),
    };
    if patch.given().is_some() {
        let json = patch.with(to_lua(&lua, &gltf.json)?);
        let returned = patch.call("document", &json.value)?;
        Arc::make_mut(&mut gltf).json = returned.given().unwrap_or(&json).read()?;
    }
    let is_unchanged = from.value.is_string() && version.is_none() && patch.given().is_none();
    let path = is_unchanged.then(|| from.read()).transpose()?;
    Avatar::new(&lua, Origin::Document { gltf, path, strict, faults })
}

fn read_document(arg: &Arg) -> Result<serde_json::Value> {
    match arg.value {
        Value::String(_) => serde_json::from_str(&arg.read::<String>()?).map_err(|cause| arg.error(cause)),
        _ => arg.entries().and_then(|_| arg.read()),
    }
}

fn edit_joints(rig: &mut Rig, keys: &Options) -> Result<()> {
    let nodes = selected(&keys.arg("bones"), "joint", &joint_labels(rig))?;
    let (change, limit) = (joint_change(|key| Ok(keys.arg(key)))?, keys.get::<LimitOrNone>("limit")?);
    require_a_change(keys, change == Default::default() && limit.is_none())?;
    for chain in &mut rig.chains {
        let links = chain.links();
        for (index, joint) in
            chain.joints.iter_mut().enumerate().filter(|(_, it)| nodes.binary_search(&it.node).is_ok())
        {
            joint.params = change.applied_to(joint.params);
            joint.limit = limit.map_or(joint.limit, |limit| limit.0).filter(|_| index < links);
        }
    }
    Ok(())
}

fn selected_chains(rig: &Rig, keys: &Options) -> Result<Vec<usize>> {
    let labels = rig.labels();
    let names = |(index, chain)| chain_names(chain, &labels).map(move |name| (index, name.clone()));
    selected(&keys.arg("chains"), "chain", &rig.chains.iter().enumerate().flat_map(names).collect::<Vec<_>>())
}

fn selected_colliders(rig: &Rig, keys: &Options) -> Result<Vec<usize>> {
    let names: Vec<_> = rig.colliders.iter().map(|collider| collider.name.clone()).enumerate().collect();
    selected(&keys.arg("colliders"), "collider", &names)
}

fn edit_chains(rig: &mut Rig, keys: &Options) -> Result<()> {
    let center = keys.arg("center");
    let center = match center.value {
        Value::Nil => None,
        Value::Boolean(false) => Some(None),
        _ => Some(Some(find_node(rig, &center.read::<String>()?, &center)?)),
    };
    let groups = keys.arg("groups").given().map(|groups| find_groups(rig, groups)).transpose()?;
    for index in selected_chains(rig, keys)? {
        let chain = &mut rig.chains[index];
        chain.center = center.unwrap_or(chain.center);
        chain.groups = groups.as_ref().unwrap_or(&chain.groups).clone();
    }
    Ok(())
}

fn edit_colliders(rig: &mut Rig, keys: &Options) -> Result<()> {
    use super::values::NonNegative;
    let (size, grow) = (keys.get::<NonNegative>("radius")?, keys.get::<NonNegative>("grow")?);
    let shift = glam::DAffine3::from_translation(keys.or("shift", glam::DVec3::ZERO)?);
    for index in selected_colliders(rig, keys)? {
        for shape in rig.colliders[index].shapes_mut() {
            if let (Some(radius), Some(NonNegative(size))) = (shape.radius_mut(), size) {
                *radius = size;
            }
            *shape = shape.placed(&shift, grow.map_or(1.0, |NonNegative(factor)| factor));
        }
    }
    Ok(())
}

fn keep_only(rig: &mut Rig, keys: &Options) -> Result<()> {
    let none = keys.arg("colliders").value == Value::Boolean(false);
    let colliders = if none { Vec::new() } else { selected_colliders(rig, keys)? };
    rig.chains = selected_chains(rig, keys)?.into_iter().map(|index| rig.chains[index].clone()).collect();
    rig.colliders = colliders.iter().map(|&index| rig.colliders[index].clone()).collect();
    for group in &mut rig.groups {
        group.colliders = group.colliders.iter().filter_map(|old| colliders.binary_search(old).ok()).collect();
    }
    Ok(())
}
