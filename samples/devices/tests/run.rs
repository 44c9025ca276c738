use testkit::{Exit, sample};

#[test]
fn lists_each_device_with_its_identity() {
    let report = sample!().passes("--variant list");
    let devices = report.variants[0].figures["devices"].as_array().unwrap();
    assert_eq!(devices[0]["name"], report.device.unwrap().name);
    for (i, device) in devices.iter().enumerate() {
        let uuid = device["uuid"].as_str().unwrap();
        assert_eq!(uuid.split('-').map(str::len).collect::<Vec<_>>(), [3, 8, 4, 4, 4, 12]);
        assert!(devices[..i].iter().all(|other| other["uuid"] != uuid));
        let (free, total) = (device["free_bytes"].as_u64(), device["total_bytes"].as_u64());
        assert!(Some(0) < free && free <= total);
    }
}

#[test]
fn chooses_a_device_that_meets_the_requirements() {
    let report = sample!().passes("--capability 1.3 --memory 1Mi --multiprocessors 1");
    let devices = report.variants[0].figures["devices"].as_array().unwrap();
    let chosen = &report.variants[1].figures["chosen"];
    assert!(devices.iter().any(|device| &device["ordinal"] == chosen));
}

#[test]
fn says_which_requirement_no_device_meets() {
    sample!().ends("--capability 29.0", Exit::Machine, "has only compute capability");
    sample!().ends("--memory 900Ti", Exit::Machine, " free");
    sample!().ends("--multiprocessors 1e6", Exit::Machine, " multiprocessors");
    for mistake in ["new", "86", "8.x"] {
        sample!().ends(&format!("--capability {mistake}"), Exit::Usage, "such as 8.6");
    }
}
