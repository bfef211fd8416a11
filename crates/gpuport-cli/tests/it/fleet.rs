//! `check` on pairs of GPU and driver, and on fleets.

use crate::support::{Folder, Run, corpus, items, root, run};

const NEEDLE: &str = "check corpus/packages/needle";

#[test]
fn pairs_are_not_multiplied() {
    let json = run(&format!("{NEEDLE} --gpu h100@580,a100@535 --json"))
        .exits(0)
        .json();
    assert_eq!(items(&json["results"]).len(), 2);
    run(&format!("{NEEDLE} --gpu h100,a100 --driver 580,535")).exits(1);
}

#[test]
fn a_driver_that_no_gpu_would_use_is_an_error() {
    run(&format!("{NEEDLE} --gpu h100@580 --driver 535"))
        .exits(2)
        .says("a driver of its own");
}

#[test]
fn a_fleet_names_its_nodes_and_has_a_column_for_each_kind() {
    let fleet = format!("{NEEDLE} --fleet corpus/packages/fleet.csv");
    run(&fleet)
        .exits(1)
        .says("on n1")
        .says("H100@570.133.20  H100@580.95.05");

    let json = run(&format!("{fleet} --summary")).json();
    assert_eq!(json["results"][0]["hosts"][0], "n1");
    assert_eq!(json["results"][0]["status"], "broken");
    assert_eq!(json["results"][1]["status"], "ready");
}

#[test]
fn the_fleet_of_the_settings_is_used_only_if_no_gpu_is_named() {
    let folder = Folder::new()
        .with_file("gpuport.toml", "fleet = 'nodes.csv'")
        .with_file("nodes.csv", corpus("packages/fleet.csv"));
    let input = root().join("corpus/packages/needle");

    Run::of(folder.command("check").arg(&input))
        .exits(1)
        .says("on n1");
    Run::of(folder.command("check --gpu h100@580").arg(&input)).exits(0);
}

#[test]
fn a_mistake_in_a_fleet_is_named_with_its_file_and_line() {
    let folder = Folder::new().with_file("nodes.csv", "name,driver_version\nH100,580\nH1000,580\n");
    folder
        .run("check . --fleet nodes.csv")
        .exits(2)
        .says("nodes.csv: line 3: unknown GPU `H1000`");
}

#[test]
fn releases_of_one_package_are_compared_side_by_side() {
    let mut folder = Folder::new();
    for (version, library) in [
        ("1.0", "old-extension/gadget/_ops.so"),
        ("2.0", "needle/gadget/_C.so"),
    ] {
        folder = folder
            .with_file(
                &format!("{version}/k/_C.so"),
                corpus(&format!("packages/{library}")),
            )
            .with_file(
                &format!("{version}/k-{version}.dist-info/RECORD"),
                "k/_C.so,,\n",
            );
    }

    folder
        .run("check 1.0 2.0 --gpu a100@580,h100@580")
        .exits(1)
        .says("k 1.0    ready     broken")
        .says("Ready everywhere: k 2.0.");
}
