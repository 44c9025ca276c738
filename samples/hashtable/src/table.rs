//! A hash table in host memory: building one, and checking one that the GPU built.

use common::check::Check;
use common::memory::from_fn;
use kernels_gpu::hashtable::{BUCKETS, END, Node, bucket_of};
use rayon::prelude::*;

/// How many chains a core follows at once.
const CHAINS: usize = 64;

pub struct Table {
    pub heads: Vec<u32>,
    pub nodes: Vec<Node>,
}

impl Table {
    /// An empty table with room for `len` keys.
    pub fn new(len: usize) -> Self {
        Self { heads: vec![END; BUCKETS], nodes: from_fn(len, |_| Node::default()) }
    }

    /// Inserts the keys one after another (section A.2.2).
    pub fn insert(&mut self, keys: &[u32], values: &[u32]) {
        for (i, (&key, &value)) in keys.iter().zip(values).enumerate() {
            let next = std::mem::replace(&mut self.heads[bucket_of(key)], i as u32);
            self.nodes[i] = Node { key, value, next };
        }
    }

    /// Passes if every key is with its value, in its own bucket's chain, exactly once.
    pub fn check(&self, keys: &[u32], values: &[u32]) -> Check {
        const PART: usize = 1 << 16;
        let first_wrong = |part: usize| {
            let is_wrong =
                |&i: &usize| self.nodes[i].key != keys[i] || self.nodes[i].value != values[i];
            (part * PART..keys.len().min((part + 1) * PART)).find(is_wrong)
        };
        if let Some(i) = (0..keys.len().div_ceil(PART)).into_par_iter().find_map_first(first_wrong)
        {
            let (node, key, value) = (self.nodes[i], keys[i], values[i]);
            return Err(format!(
                "node {i} is {node:?}, but has key {key} and value {value} to hold"
            ));
        }
        // A chain that ends has no node twice, and chains of different buckets share none. So it is
        // enough to count.
        let groups = (0..BUCKETS).into_par_iter().chunks(CHAINS);
        match groups.map(|buckets| self.count(buckets)).sum::<Result<usize, _>>()? {
            found if found == keys.len() => Ok(()),
            found => Err(format!("the chains hold {found} of the {} keys", keys.len())),
        }
    }

    /// Counts the nodes of some chains. Every link is a cache miss, so it follows the chains side by
    /// side, and the misses overlap.
    fn count(&self, buckets: Vec<usize>) -> Result<usize, String> {
        let mut links: Vec<(usize, u32)> =
            buckets.into_iter().map(|b| (b, self.heads[b])).collect();
        let mut found = 0;
        while found <= self.nodes.len() {
            links.retain(|&(_, link)| link != END);
            if links.is_empty() {
                return Ok(found);
            }
            found += links.len();
            for (bucket, link) in &mut links {
                match self.nodes.get(*link as usize) {
                    Some(node) if bucket_of(node.key) == *bucket => *link = node.next,
                    _ => {
                        return Err(format!(
                            "bucket {bucket} leads to {link}, which is not its node"
                        ));
                    }
                }
            }
        }
        Err("a chain runs in a circle".to_owned())
    }
}
