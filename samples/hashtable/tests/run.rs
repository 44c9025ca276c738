#[path = "../src/table.rs"]
mod table;

use kernels_gpu::hashtable::END;
use table::Table;
use testkit::{Sample, sample};

const HASHTABLE: Sample = sample!();

#[test]
fn any_size_and_shape() {
    HASHTABLE.passes_at(&[1, 2, 1025, 8193, 70_001]);
    for shape in ["--blocks 1 --threads 1", "--blocks 7 --threads 45", "--blocks 300 --threads 64"]
    {
        HASHTABLE.passes(&format!("--size 9001 --seed 5 {shape}"));
    }
}

#[test]
fn the_check_finds_every_kind_of_damage() {
    // Bucket 1 is nodes 3, 2, 0, with one key twice. Bucket 2 is node 1.
    let (keys, values) = ([1, 2, 1025, 1], [10, 20, 30, 40]);
    let after = |damage: fn(&mut Table)| {
        let mut table = Table::new(keys.len());
        table.insert(&keys, &values);
        damage(&mut table);
        table.check(&keys, &values).err().unwrap_or_default()
    };
    assert_eq!(after(|_| {}), "");
    assert!(after(|table| table.nodes[2].value = 0).starts_with("node 2 is"));
    assert!(after(|table| table.nodes[3].key = 1025).starts_with("node 3 is"));
    assert!(after(|table| table.nodes[3].next = 0).contains("hold 3 of the 4 keys"));
    assert!(after(|table| table.heads[2] = END).contains("hold 3 of the 4 keys"));
    assert!(after(|table| table.nodes[0].next = 3).contains("circle"));
    assert!(after(|table| table.nodes[0].next = 1).starts_with("bucket 1 leads to 1"));
    assert!(after(|table| table.heads[900] = 4).starts_with("bucket 900 leads to 4"));
}
