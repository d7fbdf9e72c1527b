//! The commands that a line of shell would run. The line is parsed, and never evaluated.

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList, SimpleCommand,
};
use brush_parser::word::{self, WordPiece, WordPieceWithSource};
use brush_parser::{Parser, ParserOptions, unquote_str};

/// The parser recurses, so a line with more openings than this is not parsed.
const MAX_OPENINGS: usize = 200;

/// Returns the words of each simple command in `line`, in the order in which they run.
pub fn commands_in(line: &str) -> Vec<Vec<String>> {
    let mut commands = Commands::default();
    commands.add_line(line);
    commands.0
}

#[derive(Default)]
struct Commands(Vec<Vec<String>>);

impl Commands {
    fn add_line(&mut self, line: &str) {
        let is_shallow = line.matches("$(").count().max(line.matches("((").count()) <= MAX_OPENINGS;
        let program = is_shallow
            .then(|| Parser::new(line.as_bytes(), &ParserOptions::default()).parse_program());
        if let Some(Ok(program)) = program {
            return self.add_lists(&program.complete_commands);
        }
        // A shell runs what comes before a syntax error, and another shell may accept the line. So
        // every piece of it counts as a command.
        let pieces = line.split([';', '&', '|', '\n', '(', ')', '`']);
        self.0
            .extend(pieces.map(|piece| piece.split_whitespace().map(unquote_str).collect()));
    }

    fn add_lists<'a>(&mut self, lists: impl IntoIterator<Item = &'a CompoundList>) {
        for item in lists.into_iter().flat_map(|list| &list.0) {
            let later = item
                .0
                .additional
                .iter()
                .map(|(AndOr::And(pipeline) | AndOr::Or(pipeline))| pipeline);
            for command in std::iter::once(&item.0.first)
                .chain(later)
                .flat_map(|pipeline| &pipeline.seq)
            {
                match command {
                    Command::Simple(simple) => self.add_simple(simple),
                    Command::Compound(compound, _) => self.add_compound(compound),
                    Command::Function(function) => self.add_compound(&function.body.0),
                    Command::ExtendedTest(..) => {}
                }
            }
        }
    }

    fn add_compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.add_lists([&group.list]),
            CompoundCommand::Subshell(subshell) => self.add_lists([&subshell.list]),
            CompoundCommand::ForClause(clause) => self.add_lists([&clause.body.list]),
            CompoundCommand::ArithmeticForClause(clause) => self.add_lists([&clause.body.list]),
            CompoundCommand::CaseClause(clause) => {
                self.add_lists(clause.cases.iter().flat_map(|case| &case.cmd))
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.add_lists([&clause.0, &clause.1.list])
            }
            CompoundCommand::IfClause(clause) => {
                self.add_lists([&clause.condition, &clause.then]);
                self.add_lists(
                    clause
                        .elses
                        .iter()
                        .flatten()
                        .flat_map(|other| other.condition.iter().chain([&other.body])),
                );
            }
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => {}
        }
    }

    fn add_simple(&mut self, command: &SimpleCommand) {
        self.words_of(command.prefix.iter().flat_map(|prefix| &prefix.0));
        let mut words = Vec::from_iter(
            command
                .word_or_name
                .as_ref()
                .map(|name| self.read_word(&name.value)),
        );
        words.extend(self.words_of(command.suffix.iter().flat_map(|suffix| &suffix.0)));
        self.0.push(words);
    }

    fn words_of<'a>(
        &mut self,
        items: impl Iterator<Item = &'a CommandPrefixOrSuffixItem>,
    ) -> Vec<String> {
        let mut words = Vec::new();
        for item in items {
            match item {
                CommandPrefixOrSuffixItem::Word(word)
                | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => {
                    words.push(self.read_word(&word.value))
                }
                CommandPrefixOrSuffixItem::ProcessSubstitution(_, subshell) => {
                    self.add_lists([&subshell.list])
                }
                CommandPrefixOrSuffixItem::IoRedirect(_) => {}
            }
        }
        words
    }

    /// Adds the commands that a word substitutes, and returns the word without its quotes.
    fn read_word(&mut self, text: &str) -> String {
        self.add_substitutions(&word::parse(text, &ParserOptions::default()).unwrap_or_default());
        unquote_str(text)
    }

    fn add_substitutions(&mut self, pieces: &[WordPieceWithSource]) {
        for piece in pieces {
            match &piece.piece {
                WordPiece::CommandSubstitution(line)
                | WordPiece::BackquotedCommandSubstitution(line) => self.add_line(line),
                WordPiece::DoubleQuotedSequence(inner) => self.add_substitutions(inner),
                _ => {}
            }
        }
    }
}
