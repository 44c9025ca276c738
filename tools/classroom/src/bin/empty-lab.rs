//! Building this builds the crates that a host lab is linked with, and cargo says where they are.
//! The labs' own program would not do: Windows cannot replace it while it runs.

fn main() {}
