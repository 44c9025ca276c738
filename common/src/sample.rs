//! A sample's description of itself, and its life from flags to exit code.

use crate::flags::Flags;
use crate::size::{Needs, Sizing};
use crate::{Exit, Flag, Refusal, Run, explain};
use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches, ValueEnum};
use output::stdout;
use reports::{Report, Status};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::ExitCode;

/// Starts a [`Sample`], given the enum of its variants. Its name and help come from `Cargo.toml`.
#[macro_export]
macro_rules! sample {
    ($variant:ty) => {
        $crate::Sample::new::<$variant>(env!("CARGO_PKG_NAME"), env!("CARGO_PKG_DESCRIPTION"))
    };
}

/// What a sample takes and needs.
pub struct Sample {
    pub(crate) name: &'static str,
    pub(crate) sizing: Option<Sizing>,
    pub(crate) opt_in: Vec<String>,
    pub(crate) tests_the_gpu: bool,
    command: Command,
    flags: Vec<Flag>,
}

impl Sample {
    /// Use [`sample!`].
    pub fn new<Variant: ValueEnum>(name: &'static str, about: &'static str) -> Self {
        let variants = Variant::value_variants().iter().filter_map(Variant::to_possible_value);
        let command = Flags::augment_args(Command::new(name))
            .about(about)
            .args_override_self(true)
            .mut_arg("variant", |flag| flag.value_parser(PossibleValuesParser::new(variants)));
        Self {
            name,
            sizing: None,
            opt_in: Vec::new(),
            tests_the_gpu: false,
            command,
            flags: Vec::new(),
        }
    }

    /// Takes `--size` as a count of elements. `book` is the default, and `each` the memory that
    /// one element needs.
    pub fn elements(self, book: usize, each: Needs) -> Self {
        let sizing = Some(Sizing::new(book, each));
        Self { sizing, ..self }.flags([Flag::Size])
    }

    /// Takes `--size` as the side of a square. `each` is the memory that one cell needs.
    pub fn side(self, book: usize, each: Needs) -> Self {
        let sizing = Some(Sizing { is_side: true, ..Sizing::new(book, each) });
        Self { sizing, ..self }.flags([Flag::Size])
    }

    /// The default size on the emulator, where the book's would take it over about 3 s.
    pub fn on_emulator(self, emulator: usize) -> Self {
        Self { sizing: self.sizing.map(|sizing| Sizing { emulator, ..sizing }), ..self }
    }

    /// A small size that no block or tile divides. A default run checks every variant at it too, so the
    /// sample's function is then called twice.
    pub fn ragged(self, size: usize) -> Self {
        Self { sizing: self.sizing.map(|sizing| Sizing { ragged: Some(size), ..sizing }), ..self }
    }

    /// The bytes that the emulator's checks take for each element. The default is the most they can.
    pub fn checks_take(self, checks: usize) -> Self {
        Self { sizing: self.sizing.map(|sizing| Sizing { checks, ..sizing }), ..self }
    }

    /// Takes these of the shared flags.
    pub fn flags(mut self, flags: impl IntoIterator<Item = Flag>) -> Self {
        self.flags.extend(flags);
        self
    }

    /// Takes flags of its own, which [`Run::own_flags`] gives back.
    pub fn own_flags<Own: Args>(self) -> Self {
        let about = self.command.get_about().cloned().unwrap_or_default();
        Self { command: Own::augment_args(self.command).about(about).long_about(None), ..self }
    }

    /// A pass is taken to say that a GPU is good. So it uses the emulator only when that is asked for.
    pub fn tests_the_gpu(self) -> Self {
        Self { tests_the_gpu: true, ..self }
    }

    /// Runs `variant` only when `--variant` names it.
    pub fn opt_in(mut self, variant: impl ValueEnum) -> Self {
        self.opt_in.push(crate::name_of(&variant));
        self
    }

    /// Reads the flags, opens the device, calls `body`, and gives the verdict.
    pub fn run(self, body: fn(&Run) -> Result<()>) -> ExitCode {
        stdout::guard();
        // Looked for by hand, so that a mistake in another flag is still reported as JSON.
        let json = std::env::args_os().any(|argument| argument == "--json");
        let mut report = Report::new(self.name);
        let parsed = self.parse();
        let reserved = json.then(stdout::Reserved::start);

        let result = parsed.and_then(|(flags, matches)| {
            let mut run = Run::open(self, flags, matches)?;
            // A sample that unwraps cust's error shows only its code.
            let result =
                catch_unwind(AssertUnwindSafe(|| run.perform(body))).unwrap_or_else(|panic| {
                    driver::take_failure().iter().for_each(|failure| eprintln!("error: {failure}"));
                    resume_unwind(panic)
                });
            run.close(&mut report, result)
        });
        report.status = match result.as_ref().map_err(anyhow::Error::downcast_ref) {
            Ok(()) => Status::Passed,
            // A machine that lacks something, such as a display, is not a broken one.
            Err(Some(Refusal::Machine(_))) => Status::Skipped,
            Err(_) => Status::Failed,
        };
        let (exit, reason) = match result {
            Ok(()) => (Exit::Passed, None),
            Err(error) => {
                let (exit, reason) = explain(&error);
                (exit, Some(reason))
            }
        };
        match &reason {
            None => println!("{}: passed", report.sample),
            Some(reason) if exit == Exit::Failed => eprintln!("{} FAILED: {reason}", report.sample),
            Some(reason) => eprintln!("error: {reason}"),
        }

        report.reason = reason;
        reserved.into_iter().for_each(|stdout| stdout.print(&report.to_json()));
        exit.into()
    }

    fn parse(&self) -> Result<(Flags, ArgMatches)> {
        let unused = Flag::IDS.into_iter().filter(|(flag, _)| !self.flags.contains(flag));
        let unused: Vec<&str> = unused.map(|(_, id)| id).collect();
        let hide = |flag: clap::Arg| {
            let is_unused = unused.contains(&flag.get_id().as_str());
            flag.hide(is_unused)
        };
        let matches = self.command.clone().mut_args(hide).try_get_matches().map_err(|error| {
            if !error.use_stderr() {
                error.exit(); // It is the help text.
            }
            // The first paragraph names the mistake. The rest is the usage.
            let text = error.to_string();
            let mistake = text.trim_start_matches("error: ").split("\n\n").next();
            Refusal::Usage(mistake.unwrap_or_default().trim_end().to_owned())
        })?;

        let given = |id: &&&str| matches.value_source(id) == Some(ValueSource::CommandLine);
        if let Some(id) = unused.iter().find(given) {
            return Err(Refusal::Usage(format!("{} has no use for --{id}", self.name)).into());
        }
        Ok((Flags::from_arg_matches(&matches)?, matches))
    }
}
