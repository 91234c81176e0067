use super::*;
use crate::trajectories::BoneKind;
use crate::trajectories::example::{LABELS, example};
use glam::Vec3;
use std::io::Write;

const CSV: &str = "frame,time_s,bone,wx,wy,wz,px,py,pz,rx,ry,rz
0,0.000000,a,0.5,1.5,0,0,1.6,0,0.5,1.5,0
0,0.000000,b,0.5,1.4,0,0.5,1.5,0,0.5,1.4,0
1,0.016667,a,0.6,1.5,0,0,1.6,0,0.6,1.5,0
1,0.016667,b,0.55,1.4,0,0.6,1.5,0,0.6,1.4,0
2,0.033333,a,0.7,1.5,0,0,1.6,0,0.7,1.5,0
2,0.033333,b,0.65,1.4,0,0.7,1.5,0,0.7,1.4,0
";

const JSON: &str = r#"[
  {"frame_index": 1, "timestamp_seconds": 0.5, "springs": [{"name": "hair", "joint_positions": [[1,2,3], [4,null,6]]}]},
  {"frame_index": 0, "timestamp_seconds": 0.0, "springs": [{"name": "hair", "joint_positions": [[0,1,0], [0,0.5,0]]}]}
]"#;

fn read(bytes: impl AsRef<[u8]>) -> Result<Trajectory> {
    Trajectory::from_bytes(io::Cursor::new(bytes), Axes::Gltf)
}

fn written(trajectory: &Trajectory, name: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    trajectory.write(&folder.path().join(name)).unwrap();
    std::fs::read(folder.path().join(name)).unwrap()
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut out = GzEncoder::new(Vec::new(), Compression::default());
    out.write_all(bytes).unwrap();
    out.finish().unwrap()
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, words: &str) {
    let message = read(bytes).expect_err("it should be refused").to_string();
    assert!(message.contains(words), "no `{words}` in: {message}");
}

fn without_lines(text: &str, lines: &[usize]) -> String {
    text.split_inclusive('\n').zip(1..).filter(|(_, line)| !lines.contains(line)).map(|(text, _)| text).collect()
}

#[test]
fn parquet_reads_back_whole_and_bit_for_bit() -> Result<()> {
    let mut trajectory = example(5);
    trajectory.world[29].x = f32::NAN;
    trajectory.roots[0][4].translation.y = f64::INFINITY;
    trajectory.expressions.insert("ih".into(), vec![f64::NAN; 5]);
    let bytes = written(&trajectory, "t.parquet");
    // Debug text tells -0 from 0, and makes a NaN equal to a NaN.
    assert_eq!(format!("{:?}", read(&bytes)?), format!("{trajectory:?}"));
    assert_eq!(read(gzipped(&bytes))?.digest(), trajectory.digest());
    Ok(())
}

#[test]
fn the_dataframe_has_a_row_for_each_sample() {
    assert_eq!(example(5).dataframe().shape(), (30, 26));
}

#[test]
fn csv_has_the_twelve_columns_with_seven_decimals_or_more() {
    let text = String::from_utf8(written(&example(3), "t.CSV")).unwrap();
    assert_eq!(text.lines().next(), CSV.lines().next());
    for row in csv::Reader::from_reader(text.as_bytes()).records() {
        let row = row.unwrap();
        let decimals = [1].into_iter().chain(3..12).map(|cell| row[cell].split_once('.').unwrap().1.len());
        assert!(decimals.min() >= Some(7) && !row[2].starts_with('='), "{row:?}");
    }
}

#[test]
fn csv_reads_back_with_its_labels_links_and_exact_positions() -> Result<()> {
    let trajectory = example(40);
    let back = read(written(&trajectory, "t.csv.gz"))?;
    assert!(back.bones.iter().map(|bone| &bone.label).eq(LABELS));
    assert!(back.bones.iter().map(|bone| bone.parent).eq([None, Some(0), Some(1), Some(2), Some(3), None]));
    assert_eq!(back.bones[5].kind, BoneKind::Human);
    assert_eq!((back.times, back.world), (trajectory.times, trajectory.world));
    assert_eq!((back.parent, back.rigid), (trajectory.parent, trajectory.rigid));
    Ok(())
}

#[test]
fn kept_rows_lose_links_to_the_others() {
    let kept = example(3).keep_rows(&[1, 2, 4]);
    assert!(kept.bones.iter().map(|bone| bone.parent).eq([None, Some(0), None]));
    assert_eq!(kept.world[kept.sample(2, 2)], example(3).world[16]);
    assert_eq!(read(written(&kept, "t.parquet")), Ok(kept));
}

#[test]
fn spreadsheet_forms_read_as_the_clean_file() -> Result<()> {
    let each_line = |change: &dyn Fn(&str) -> String| CSV.lines().map(|line| change(line) + "\n").collect::<String>();
    let mut by_bone: Vec<&str> = CSV.lines().collect();
    by_bone[1..].sort_by_key(|line| line.split(',').nth(2));
    for form in [
        CSV.replace(',', ";").replace('.', ","),
        CSV.replace(',', "\t"),
        CSV.replace(',', ", "),
        CSV.replacen(",b,", ", b ,", 1),
        CSV.replace('\n', "\r\n"),
        CSV.replace('\n', "\r"),
        CSV.replace('\n', ",,\n\n,,,\n"),
        CSV.replace("frame,time_s,bone,wx", "FRAME,Time_S,Bone,WX"),
        format!("\u{feff}{}", CSV.trim_end()),
        format!("[run 3] \"hair, by frame\nsep=,\n\n{CSV}"),
        each_line(&|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(&|line| format!("\"{}\"\r", line.replace(',', "\",\"").replace('.', ","))),
        each_line(&|line| format!("note,{line}")),
        by_bone.join("\n"),
    ] {
        assert_eq!(read(&form), read(CSV), "{form}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CSV}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read(utf16)?, read(CSV)?);
    Ok(())
}

#[test]
fn a_bad_repeated_or_missing_row_is_named_by_its_line() {
    refused(CSV.replace("0.55", "0.5x"), "line 5: column `wx`: `0.5x` is not a number");
    refused(
        format!("title\n\n{CSV}").replace("0.55", "").replace('\n', "\r\n"),
        "line 7: column `wx`: the cell is empty",
    );
    refused(CSV.replace("0.55,", ""), "line 5: the row has 11 cells");
    refused(CSV.replace("0.55", "0,55"), "line 5: the row has 13 cells");
    refused(CSV.replace("0.55", "\"0.55"), "line 5: the row has 4 cells");
    refused(CSV.replace("1,0.016667,b", "1,0.016667,a"), "line 5: `a` is repeated on frame 1; it is at line 4 too");
    refused(CSV.replace("1,0.016667,b", "1,0.016667,c"), "line 5: `c` is on only 1 of the frames");
    refused(CSV.replace("1,0.016667,b", "1,0.5,b"), "line 5: frame 1 is at 0.5 s here");
    refused(CSV.replace("1,0.016667,b", "-1,0.016667,b"), "line 5: column `frame`");
    refused(without_lines(CSV, &[4]), "line 4: the row of `a` on frame 1 is missing");
    refused(CSV.replace("2,0.033333", "3,0.033333"), "line 6: frame 2 is missing");
    refused(CSV.replace(",rz", ",rq"), "line 1: the header has no column `rz`");
    refused(without_lines(CSV, &[1]), "there is no header");
    refused(without_lines(CSV, &[2, 3, 4, 5, 6, 7]), "there are none");
    refused(&gzipped(CSV.as_bytes())[..60], "cut short");
}

#[test]
fn frames_at_an_even_stride_are_not_missing() -> Result<()> {
    assert_eq!(read(without_lines(CSV, &[4, 5]))?.frames, [0, 2]);
    Ok(())
}

#[test]
fn nan_is_read_and_cuts_no_link() -> Result<()> {
    let trajectory = read(CSV.replace("a,0.6,", "a,nan,"))?;
    assert!(trajectory.world[2].x.is_nan());
    assert_eq!(trajectory.bones[1].parent, Some(0));
    Ok(())
}

#[test]
fn unity_axes_mirror_x() -> Result<()> {
    let trajectory = Trajectory::from_bytes(io::Cursor::new(CSV), Axes::Unity)?;
    assert_eq!([trajectory.world[1], trajectory.parent[1]], [Vec3::new(-0.5, 1.4, 0.0), Vec3::new(-0.5, 1.5, 0.0)]);
    Ok(())
}

#[test]
fn conformance_positions_are_sorted_linked_and_have_no_rigid_follow() -> Result<()> {
    let trajectory = read(gzipped(JSON.as_bytes()))?;
    assert!(
        trajectory.bones.iter().map(|bone| (&*bone.label, bone.parent)).eq([("hair_0", None), ("hair_1", Some(0))])
    );
    assert_eq!((&trajectory.frames[..], &trajectory.times[..]), (&[0, 1][..], &[0.0, 0.5][..]));
    assert_eq!(trajectory.parent[3], Vec3::new(1.0, 2.0, 3.0));
    assert!(trajectory.world[3].y.is_nan() && trajectory.rigid.is_empty());
    refused(JSON.replace(", [4,null,6]", ""), "frame_index 1: springs[0] is \"hair\" with 1 joints");
    refused(JSON.replace("index\": 1", "index\": 0"), "the frame is repeated");
    refused(JSON.replace("[4,null,6]", "[4,5]"), "line 2");
    Ok(())
}

#[test]
fn endless_rows_and_gzip_bombs_are_refused() {
    refused(format!("{CSV}3,0.05,\"{}", "a".repeat(5 << 20)), "line 8: the row is longer than the limit");
    let bomb = gzipped(&[b' '; 1 << 20]).repeat(100);
    let mut inflated = Inflated::new(&bomb[..], u64::MAX).unwrap();
    assert!(std::io::copy(&mut inflated, &mut std::io::sink()).unwrap_err().to_string().contains("250 times"));
}
