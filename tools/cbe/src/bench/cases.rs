//! What to time, and what to expect: the files in `bench/cases`.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use rand::{Rng, SeedableRng, rngs::Xoshiro256PlusPlus};
use rayon::prelude::*;
use reports::count::grouped;
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, fs, path::Path};

static CASES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../bench/cases");

/// One sample's file. `bench/README.md` describes the fields.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Suite {
    pub ceiling: Option<Ceiling>,
    pub best: Option<String>,
    pub unlike: Vec<String>,
    pub timed_loop: bool,
    pub unfused: bool,
    #[serde(rename = "case")]
    pub cases: Vec<Case>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Ceiling {
    Read,
    Copy,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    size: Option<usize>,
    input: Option<Input>,
    flags: String,
    pub headline: bool,
    pub targets: BTreeMap<String, f64>,
}

/// What is in the file that `--input` gets.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Input {
    Uniform,
    Equal,
    Text,
    Image,
}

impl Suite {
    /// A sample with no file has no cases.
    pub fn of(sample: &str) -> Result<Self> {
        let file = format!("{sample}.toml");
        let text = CASES.get_file(&file).and_then(|file| file.contents_utf8()).unwrap_or_default();
        toml::from_str(text).with_context(|| format!("bench/cases/{file}"))
    }
}

impl Case {
    /// Such as `1,000,003 text`.
    pub fn title(&self) -> String {
        let input = self.input.map(|input| format!("{input:?}").to_lowercase());
        let parts = [self.size.map(grouped), input, Some(self.flags.clone())];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ").trim_end().to_owned()
    }

    /// The flags for the sample and its peer. Writes their input, if any, into `folder`.
    pub fn prepare(&self, folder: &Path) -> Result<Vec<String>> {
        let mut flags: Vec<String> = self.flags.split_whitespace().map(Into::into).collect();
        match (self.size, self.input) {
            (Some(size), Some(input)) => {
                let path = folder.join("input");
                fs::write(&path, input.bytes(size)).with_context(|| path.display().to_string())?;
                flags.extend(["--input".into(), path.display().to_string()]);
            }
            (Some(size), None) => flags.extend(["--size".into(), size.to_string()]),
            (None, _) => {}
        }
        Ok(flags)
    }
}

impl Input {
    fn bytes(self, len: usize) -> Vec<u8> {
        let repeat = |pattern: &[u8]| {
            let mut bytes = pattern.repeat(len.div_ceil(pattern.len()));
            bytes.truncate(len);
            bytes
        };
        match self {
            Self::Uniform => {
                let mut bytes = vec![0; len];
                Xoshiro256PlusPlus::seed_from_u64(1).fill_bytes(&mut bytes);
                bytes
            }
            Self::Equal => repeat(b"x"),
            Self::Text => repeat(include_bytes!("../../../../LICENSE-APACHE")),
            // Opaque RGBA pixels, 4096 to a row, that shade smoothly as a photograph's do.
            Self::Image => (0..len)
                .into_par_iter()
                .map(|i| {
                    let (x, y) = (i / 4 % 4096, i / 4 / 4096);
                    [x / 16, y / 16, (x + y) / 64, 255][i % 4] as u8
                })
                .collect(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_valid_and_names_a_sample() {
        for file in CASES.files() {
            let sample = file.path().file_stem().unwrap().to_str().unwrap();
            assert!(
                ptx_builder::workspace_root().join("samples").join(sample).is_dir(),
                "{sample}"
            );
            let suite = Suite::of(sample).unwrap();
            assert!(suite.timed_loop || !suite.cases.is_empty(), "{sample}");
        }
    }
}
