//! A VRM's expressions: what they say of its face, and declaring new ones.

use crate::avatar::vrm::{EXPRESSION_PRESETS, Entry, Gltf};
use crate::base::error::Result;
use serde_json::{Value, json};

/// One morph target of one mesh.
pub type MeshTarget = (usize, usize);

/// An expression, by its VRM 1.0 name, and the targets that it drives, each with its weight.
pub struct BoundExpression {
    pub name: String,
    pub binds: Vec<(MeshTarget, f64)>,
}

/// The expressions of either version. What cannot be read is passed over, as a face can do without it.
pub fn read(gltf: &Gltf) -> Vec<BoundExpression> {
    let root = gltf.root();
    let bound = |name: &str, binds: Entry, mesh: &dyn Fn(&Entry) -> Option<usize>, full: f64| {
        let bind = |bind: &Entry| {
            Some(((mesh(bind)?, bind.get("index").index().ok()?), bind.get("weight").number_or(full).ok()? / full))
        };
        BoundExpression {
            name: name.into(),
            binds: binds.items().unwrap_or_default().iter().filter_map(bind).collect(),
        }
    };
    if root.extension("VRMC_vrm").exists() {
        let expressions = root.extension("VRMC_vrm").get("expressions");
        let members = ["preset", "custom"].map(|kind| expressions.get(kind).members().unwrap_or_default()).concat();
        let mesh = |bind: &Entry| bind.get("node").target_in(&root.get("nodes")).ok()?.get("mesh").index().ok();
        return members.iter().map(|(name, it)| bound(name, it.get("morphTargetBinds"), &mesh, 1.0)).collect();
    }
    let groups = root.extension("VRM").get("blendShapeMaster").get("blendShapeGroups").items().unwrap_or_default();
    let group = |group: &Entry| {
        let old = group.get("presetName").text().unwrap_or_default();
        let preset = EXPRESSION_PRESETS.iter().find(|names| names.1.eq_ignore_ascii_case(old)).map(|names| names.0);
        let name = preset.or(group.get("name").text()).unwrap_or_default();
        bound(name, group.get("binds"), &|bind| bind.get("mesh").index().ok(), 100.0)
    };
    groups.iter().map(group).collect()
}

/// Declares the expression `name` that drives `targets`, if the document is a VRM. One of that name, in any letter
/// case, gets the targets if it has none, and is otherwise left as its author made it.
pub fn declare(gltf: &mut Gltf, name: &str, targets: &[MeshTarget]) -> Result<()> {
    let is_same = |other: &str| other.eq_ignore_ascii_case(name);
    let preset = EXPRESSION_PRESETS.iter().find(|names| is_same(names.0));
    if gltf.root().extension("VRMC_vrm").exists() {
        let nodes = gltf.root().get("nodes").items()?;
        let mut binds = Vec::new();
        for &(mesh, index) in targets {
            let showing = (0..nodes.len()).filter(|&node| nodes[node].get("mesh").index() == Ok(mesh));
            binds.extend(showing.map(|node| json!({ "node": node, "index": index, "weight": 1.0 })));
        }
        let path = ["extensions", "VRMC_vrm", "expressions", if preset.is_some() { "preset" } else { "custom" }];
        let listed = path.iter().fold(gltf.root(), |entry, key| entry.get(key)).members()?;
        let key = listed.iter().map(|(key, _)| *key).find(|key| is_same(key));
        let key = key.or(preset.map(|names| names.0)).unwrap_or(name).to_owned();
        let expression = object_at(gltf, &[&path[..], &[key.as_str()]].concat())?;
        bind_if_unbound(expression, "morphTargetBinds", binds);
    } else if gltf.root().extension("VRM").exists() {
        let binds =
            targets.iter().map(|(mesh, index)| json!({ "mesh": mesh, "index": index, "weight": 100 })).collect();
        let listed = gltf.root().extension("VRM").get("blendShapeMaster").get("blendShapeGroups").items()?;
        let mut groups: Vec<Value> = listed.iter().map(|group| group.value().cloned().unwrap_or_default()).collect();
        let old = preset.map(|names| names.1.to_lowercase());
        let is_it = |group: &Value| {
            group["name"].as_str().is_some_and(is_same) || old.as_deref().is_some_and(|old| group["presetName"] == old)
        };
        let index = groups.iter().position(is_it).unwrap_or(groups.len());
        if index == groups.len() {
            let preset = old.as_deref().filter(|old| *old != "surprised").unwrap_or("unknown");
            groups.push(
                json!({ "name": name, "presetName": preset, "binds": [], "materialValues": [], "isBinary": false }),
            );
        }
        bind_if_unbound(&mut groups[index], "binds", binds);
        object_at(gltf, &["extensions", "VRM", "blendShapeMaster"])?["blendShapeGroups"] = groups.into();
    }
    Ok(())
}

fn bind_if_unbound(expression: &mut Value, key: &str, binds: Vec<Value>) {
    if expression[key][0].is_null() && !binds.is_empty() {
        expression[key] = binds.into();
    }
}

/// The object at `path`, which is made if it is absent.
fn object_at<'a>(gltf: &'a mut Gltf, path: &[&str]) -> Result<&'a mut Value> {
    let mut entry = gltf.root();
    for key in path {
        entry = entry.get(key);
        entry.members()?;
    }
    let mut value = &mut gltf.json;
    for key in path {
        value = &mut value[*key];
        if !value.is_object() {
            *value = json!({});
        }
    }
    Ok(value)
}
