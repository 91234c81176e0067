//! What an avatar holds.

use super::{Contents, line, names_or_none};
use crate::avatar::rig::{Chain, Collider, Joint, JointParams, Rig, Version};
use crate::base::error::Result;
use crate::base::verdict::amount;
use crate::results::outcome::{Finding, Severity};
use crate::suite::examine;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub(super) fn contents(rig: &Rig) -> Result<Contents> {
    let (labels, findings) = (rig.labels(), examine::avatar::lint(rig)?);
    let version = match rig.version {
        Version::Vrm0 => "0.x",
        Version::Vrm1 => "1.0",
        Version::Bare => "bare",
    };
    // A 0.x root that forks is one chain in the file, and one for each run of first children here.
    let listed = rig.chains.iter().map(|chain| &chain.entry).collect::<BTreeSet<_>>().len();
    let (branches, joints) = (rig.chains.len() - listed, rig.joint_count());
    let forks = if branches > 0 { format!(" and {branches} branches") } else { String::new() };
    let (colliders, groups) = (rig.colliders.len(), rig.groups.len());

    let mut lines = vec![
        line(
            "format",
            if rig.version == Version::Bare { "glTF with no VRM humanoid".into() } else { format!("VRM {version}") },
        ),
        line(
            "skeleton",
            format!(
                "{} nodes, {} humanoid bones, {} constraints",
                rig.nodes.len(),
                rig.humanoid.len(),
                rig.constraints.len()
            ),
        ),
        line("expressions", names_or_none(&rig.expressions)),
        line("springs", format!("{listed} chains{forks}, {joints} joints, {colliders} colliders in {groups} groups")),
    ];
    lines.extend(rig.chains.iter().map(|chain| line("chain", chain_line(chain, &labels))));
    lines.extend(rig.colliders.iter().map(|collider| line("collider", collider_line(collider, &labels))));
    lines.extend(findings.iter().map(finding_line));

    let collider =
        |it: &Collider| json!({ "name": it.name, "entry": it.entry, "node": labels[it.node], "shape": it.shape });
    let constraint = |it: &crate::avatar::rig::Constraint| json!({ "node": labels[it.node], "source": labels[it.source], "kind": it.kind, "weight": it.weight });
    let finding = |it: &Finding| json!({ "severity": it.severity, "chain": it.chain, "trouble": it.trouble, "detail": it.detail, "advice": it.advice });
    let json = json!({
        "version": version,
        "counts": {
            "nodes": rig.nodes.len(), "chains": listed, "branches": branches, "joints": joints, "colliders": colliders, "groups": groups,
        },
        "humanoid": Value::from_iter(rig.humanoid.iter().map(|(bone, &node)| (bone.name(), labels[node].as_str()))),
        "expressions": rig.expressions,
        "chains": Value::from_iter(rig.chains.iter().map(|chain| chain_json(chain, &labels))),
        "colliders": Value::from_iter(rig.colliders.iter().map(collider)),
        "groups": rig.groups,
        "constraints": Value::from_iter(rig.constraints.iter().map(constraint)),
        "warnings": rig.warnings,
        "findings": Value::from_iter(findings.iter().map(finding)),
    });
    Ok(Contents { kind: "avatar", json, lines })
}

fn chain_json(chain: &Chain, labels: &[String]) -> Value {
    let joint = |joint: &Joint| {
        let mut entry = json!(joint.params);
        (entry["node"], entry["label"]) = (json!(joint.node), json!(labels[joint.node]));
        joint.limit.into_iter().for_each(|limit| entry["limit"] = json!(limit));
        entry
    };
    json!({
        "name": chain.name,
        "entry": chain.entry,
        "joints": Value::from_iter(chain.joints.iter().map(joint)),
        "tail": chain.virtual_tail,
        "center": chain.center.map(|node| &labels[node]),
        "groups": chain.groups,
    })
}

fn chain_line(chain: &Chain, labels: &[String]) -> String {
    let span = |setting: fn(&JointParams) -> f64, unit: &str| {
        let values = chain.turning().iter().map(|joint| setting(&joint.params));
        let [low, high] =
            [f64::min, f64::max].map(|pick| amount(values.clone().reduce(pick).unwrap_or_default(), unit));
        if low == high { low } else { format!("{low} to {high}") }
    };
    let limits = Some(chain.limits().count())
        .filter(|&count| count > 0)
        .map_or(String::new(), |count| format!(", {count} limited"));
    let center = chain.center.map_or(String::new(), |node| format!(", center {}", labels[node]));
    format!(
        "{}: {} joints from {}; stiffness {}, drag {}, gravity {}, radius {}, groups {:?}{center}{limits}",
        chain.name,
        chain.links(),
        labels[chain.joints[0].node],
        span(|it| it.stiffness, ""),
        span(|it| it.drag, ""),
        span(|it| it.gravity, ""),
        span(|it| it.radius, "m"),
        chain.groups,
    )
}

fn collider_line(collider: &Collider, labels: &[String]) -> String {
    let (inside, kind) = (if collider.shape.is_inside() { "inside " } else { "" }, collider.shape.kind().name());
    let size = collider.shape.radius().map_or(String::new(), |radius| format!(" of radius {}", amount(radius, "m")));
    format!("{}: {inside}{kind}{size} on {}", collider.name, labels[collider.node])
}

fn finding_line(finding: &Finding) -> String {
    let heading = if finding.severity == Severity::Warning { "warning" } else { "note" };
    let chain = finding.chain.as_ref().map_or(String::new(), |chain| format!("{chain}: "));
    let advice = finding.advice.as_ref().map_or(String::new(), |advice| format!(". {advice}"));
    line(heading, format!("{chain}{}: {}{advice}", finding.trouble, finding.detail))
}
