use super::*;
use crate::base::num::Width;
use crate::base::testing::seeded;
use crate::base::verdict::Status;
use crate::checks::{self, Clearance, Drift, Finite, Lag, NoFlutter, NoTunnelling, Points, Quantity, Settles, Stable};
use crate::sim::plan::NodeId;
use crate::sim::plan::arbitrary::Dice;
use crate::sim::run::Backend;
use crate::sim::run::tests::LOCKSTEP;
use crate::sim::solver::cpu;
use proptest::prelude::*;

fn no_motion(_: &Retime) -> Result<(Plan, Vec<Log>)> {
    unreachable!("the speed is not varied")
}

fn on(backend: Backend) -> Solver<'static> {
    Solver::on(&LOCKSTEP, backend)
}

fn study(dice: &mut Dice, plan: fn(&mut Dice) -> Plan) -> Study {
    let mut plan = plan(dice);
    if dice.one_in(2) {
        for rig in plan.actors.iter_mut().map(|actor| Arc::make_mut(&mut actor.rig)) {
            rig.nodes.iter_mut().for_each(|node| node.rest.scale = glam::DVec3::ONE);
            rig.chains.iter_mut().for_each(|chain| chain.center = None);
            rig.colliders.iter_mut().for_each(|collider| collider.node = 0);
        }
    }
    let joints = plan.actors[0].rig.chains.iter().flat_map(|chain| &chain.joints);
    let nodes: std::collections::BTreeSet<_> = joints.map(|joint| NodeId { actor: 0, node: joint.node }).collect();
    let settings = [JointSetting::Stiffness, JointSetting::Drag, JointSetting::Gravity, JointSetting::Radius];
    let mut targets: Vec<_> = settings.into_iter().map(|setting| Target::Joints(setting, nodes.clone())).collect();
    targets.extend([Target::ColliderRadius(plan.collider_ids().collect()), Target::Amplitude]);
    if plan.settings.model.traits().uses_wind {
        targets.extend([Target::Velocity, Target::Wind]);
    }
    targets
        .extend((plan.actors[0].force.is_some() && !plan.settings.model.traits().uses_wind).then_some(Target::Force));
    targets.extend(plan.actors[0].rig.has_limits().then_some(Target::Limit(LimitAngle::Swing, nodes)));
    let axis = |(index, target): (usize, Target)| {
        let sized = matches!(target, Target::Joints(JointSetting::Radius, _) | Target::ColliderRadius(_));
        let scale = target == Target::Amplitude || dice.one_in(2);
        let values = Values::Random { from: 0.0, to: if sized && !scale { 0.1 } else { 1.0 }, log: false };
        Axis { name: format!("axis{index}"), target, scale, values }
    };
    let axes = targets.into_iter().enumerate().map(axis).collect();
    let frames = dice.one_in(2).then_some([2, 12]);
    let usual: [Spec; 8] = [
        Finite::default().into(),
        Stable {
            max_coordinate: dice.between(0.3, 1.0),
            max_link: dice.between(0.08, 0.2),
            frames,
            ..Stable::default()
        }
        .into(),
        Lag { max_degrees: Some(dice.between(10.0, 170.0)), frames, ..Lag::default() }.into(),
        Settles { tolerance: dice.between(0.01, 0.4), frames, ..Settles::default() }.into(),
        NoFlutter {
            max_rms: dice.between(0.01, 0.3),
            max_ratio: dice.between(0.5, 3.0),
            frames,
            ..NoFlutter::default()
        }
        .into(),
        Drift {
            along: dice.one_in(2).then_some(glam::DVec3::X),
            max: Some(dice.between(0.0, 0.1)),
            frames,
            ..Drift::default()
        }
        .into(),
        Clearance { min: dice.between(-0.05, 0.0), frames, ..Clearance::default() }.into(),
        NoTunnelling { frames, ..NoTunnelling::default() }.into(),
    ];
    let specs = if dice.one_in(2) { usual.into() } else { sensed(dice, frames) };
    let reference = Some(LOCKSTEP.run(plan.clone()).unwrap().trajectory);
    let criterion = |spec: Spec| Criterion {
        name: spec.kind().into(),
        reference: reference.clone().filter(|_| spec.reference_key().is_some()),
        spec,
    };
    let mut study = Study { plan, logs: Vec::new(), axes, criteria: specs.into_iter().map(criterion).collect() };
    // One check that has no fold on this plan would hide the folds of all the others.
    let values = Space::new(&study, Some(1), 0).unwrap().values(0);
    let alone = Study { criteria: Vec::new(), ..study.clone() };
    study.criteria.retain(|it| {
        let study = Study { criteria: vec![it.clone()], ..alone.clone() };
        Judge::new(&study, &no_motion, &values).unwrap().folds(on(Backend::Scalar))
    });
    study
}

/// The checks that go by sensors, sums and limits.
fn sensed(dice: &mut Dice, frames: Option<[u32; 2]>) -> Vec<Spec> {
    use Quantity::*;
    let on = if dice.one_in(2) { Points::Nodes } else { Points::Particles };
    let mut specs: Vec<Spec> = vec![
        checks::LinkLength { in_contact: dice.one_in(2), frames, ..Default::default() }.into(),
        checks::Attached { frames, ..Default::default() }.into(),
        checks::UnitRotations { frames, ..Default::default() }.into(),
        checks::ContinuousRotations { frames, ..Default::default() }.into(),
        checks::StaysAtRest { max: dice.between(0.0, 0.2), ..Default::default() }.into(),
        checks::LinkClearance { min: dice.between(-0.05, 0.0), on, frames, ..Default::default() }.into(),
        checks::Clearance { on: Points::Particles, frames, ..Default::default() }.into(),
        checks::WithinLimits { frames, ..Default::default() }.into(),
        checks::NoGuards { frames, ..Default::default() }.into(),
        checks::RootHistory { frames, ..Default::default() }.into(),
        checks::RootsFollowAnimation { frames, ..Default::default() }.into(),
        checks::Agrees { tolerance: dice.between(0.01, 0.3), frames, ..Default::default() }.into(),
        checks::RmsDistance { max: dice.between(0.0, 0.1), frames, ..Default::default() }.into(),
    ];
    for y in [Lag, LagDistance, LagY, X, RootZ, Step, Speed, Sag, LinkLength, Turn, Clearance, LinkClearance, Contacts]
    {
        let limit = Some(dice.between(0.01, 0.5) * if matches!(y, Lag | Sag | Turn) { 150.0 } else { 1.0 });
        let (min, max) = if dice.one_in(2) { (limit, None) } else { (None, limit) };
        specs.push(match dice.one_in(2) {
            true => checks::Peak { y, min, max, on, frames, ..Default::default() }.into(),
            false => checks::Stays { y, min, max, on, frames, ..Default::default() }.into(),
        });
    }
    specs
}

fn assert_folds_agree(seed: u64, plan: fn(&mut Dice) -> Plan) {
    let study = study(&mut Dice(seed, 0), plan);
    let space = Space::new(&study, Some(3), seed).unwrap();
    // One variant: the baked parameters are the first world's.
    let first = space.values(0);
    let shared = |(axis, value): (usize, f64)| if study.axes[axis].is_gain(&study.plan) { value } else { first[axis] };
    let worlds: Vec<Vec<f64>> =
        (0..3).map(|world| space.values(world).into_iter().enumerate().map(shared).collect()).collect();
    let judge = Judge::new(&study, &no_motion, &first).unwrap();
    let rows = judge.rows(on(Backend::Scalar), &worlds).unwrap();
    let found = |rows: &[Row]| rows.iter().map(|row| (row.fingerprint, row.findings.clone())).collect::<Vec<_>>();
    for backend in [Backend::Simd].into_iter().chain(LOCKSTEP.gpu().map(|_| Backend::Gpu)) {
        assert_eq!(found(&judge.rows(on(backend), &worlds).unwrap()), found(&rows), "{}", backend.name());
    }
    let bake = compile::SharedBake::new(&study, study.plan.clone(), &first).unwrap();
    let gains: Vec<_> = worlds.iter().map(|values| bake.gains(values)).collect();
    let [scalar, portable] =
        [Width::Scalar, Width::Portable].map(|width| cpu::fold_worlds(&bake.program, &gains, width));
    assert!(scalar == portable || scalar.chunks(bake.program.figures).any(|figures| figures[0][1] != 0));
    for (values, row) in worlds.iter().zip(rows) {
        let alone = study.run_alone(on(Backend::Scalar), &study.world(&no_motion, values).unwrap()).unwrap();
        let gains = study.axes.iter().filter(|axis| axis.is_gain(&study.plan)).map(|axis| (&axis.target, axis.scale));
        assert_eq!(
            row.fingerprint,
            alone.fingerprint,
            "{:?} with the gains {:?}",
            study.plan.settings,
            Vec::from_iter(gains)
        );
        for ((ours, theirs), criterion) in row.findings.iter().zip(&alone.findings).zip(&study.criteria) {
            assert_eq!(ours.status, theirs.status, "{}", &criterion.name);
            // A chord between unit vectors is good to 2e-6: 1.2e-4 degrees, and far more where they are nearly opposed.
            let resolution = match &criterion.spec {
                Spec::Peak(checks::Peak { y: Quantity::Sag, .. })
                | Spec::Stays(checks::Stays { y: Quantity::Sag, .. }) => 0.1,
                Spec::Lag(_) | Spec::Peak(_) | Spec::Stays(_) | Spec::ContinuousRotations(_) => 1.2e-4,
                Spec::WithinLimits(_) => 0.025,
                _ => 1e-5,
            };
            for (a, b) in ours.figures.into_iter().zip(theirs.figures) {
                let close = (a - b).abs() <= 1e-3 * b.abs() + resolution || a.is_nan() && b.is_nan();
                assert!(close, "{}: {a} against {b}", criterion.name);
            }
        }
    }
}

#[test]
fn a_figure_that_rounding_could_make_jump_is_the_ordinary_checks() {
    // A joint that all but touches a collider before it tunnels, and one that ends at the settling tolerance.
    [2_020_563_280_370_049_035, 9_202_870_900_347_135_448]
        .into_iter()
        .for_each(|seed| assert_folds_agree(seed, Dice::basic_plan));
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, ..seeded(60) })]

    #[test]
    fn folds_give_every_backend_one_row_and_it_is_the_ordinary_checks(seed: u64) {
        assert_folds_agree(seed, Dice::basic_plan);
        assert_folds_agree(seed, Dice::plan);
    }
}

#[test]
fn most_random_studies_are_folded_and_meet_both_verdicts() {
    let (mut folded, mut seen) = (0, std::collections::BTreeSet::new());
    for seed in 0..120 {
        let study = study(&mut Dice(seed, 0), Dice::plan);
        let values = Space::new(&study, Some(1), 0).unwrap().values(0);
        let judge = Judge::new(&study, &no_motion, &values).unwrap();
        folded += usize::from(study.criteria.len() >= 6);
        let row = judge.rows(on(Backend::Scalar), &[values]).unwrap().remove(0);
        seen.extend(
            study
                .criteria
                .iter()
                .zip(row.findings)
                .map(|(criterion, finding)| (criterion.name.clone(), finding.status)),
        );
    }
    assert!(folded >= 60, "{folded}");
    for name in [
        "stable",
        "lag",
        "settles",
        "no_flutter",
        "drift",
        "clearance",
        "peak",
        "stays",
        "link_clearance",
        "rms_distance",
    ] {
        assert!([Status::Pass, Status::Fail].iter().all(|&status| seen.contains(&(name.into(), status))), "{name}");
    }
}
