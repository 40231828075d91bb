//! A text after some rounds of edits, and the way from its places back to the original's.

use std::borrow::Cow;

use crate::text::Span;

#[derive(Clone)]
pub(super) struct View<'a> {
    pub text: Cow<'a, str>,
    rounds: Vec<Vec<Change>>,
    /// What the steps say of the whole text. The spans are in the original.
    pub notes: Vec<(Span, String)>,
    /// What they say of single places, which matters only to the module that is there.
    pub remarks: Vec<(Span, &'static str)>,
}

/// One rewriting of a text. It leaves a text alone that does not have its form.
pub(super) type Step = fn(&str, &mut Edits);

/// Where an edit was made, and where its replacement went.
#[derive(Clone)]
struct Change {
    before: Span,
    after: Span,
}

/// The edits of one round. They are made from left to right.
pub(super) struct Edits<'a> {
    source: &'a str,
    copied: usize,
    out: String,
    changes: Vec<Change>,
    notes: Vec<(Span, String)>,
    remarks: Vec<(Span, &'static str)>,
}

impl Edits<'_> {
    /// An edit that overlaps the one before it starts where that one ended.
    pub fn replace(&mut self, start: usize, end: usize, with: &str) {
        let start = start.max(self.copied);
        let end = end.max(start);
        if start == end && with.is_empty() {
            return;
        }
        self.out.push_str(&self.source[self.copied..start]);
        let at = self.out.len();
        self.out.push_str(with);
        self.copied = end;
        let after = Span::new(at, self.out.len());
        self.changes.push(Change { before: Span::new(start, end), after });
    }

    pub fn remove(&mut self, start: usize, end: usize) {
        self.replace(start, end, "");
    }

    pub fn insert(&mut self, at: usize, text: &str) {
        self.replace(at, at, text);
    }

    pub fn replace_by_char(&mut self, start: usize, end: usize, with: Option<char>) {
        let mut buffer = [0; 4];
        self.replace(start, end, with.map_or("", |with| with.encode_utf8(&mut buffer)));
    }

    /// Tells the user what this round passes over, at an example of it.
    pub fn note(&mut self, span: Span, message: impl Into<String>) {
        self.notes.push((span, message.into()));
    }

    /// Tells the user what is made of one place.
    pub fn remark(&mut self, span: Span, message: &'static str) {
        self.remarks.push((span, message));
    }
}

impl<'a> View<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text: text.into(), rounds: Vec::new(), notes: Vec::new(), remarks: Vec::new() }
    }

    pub fn edit(&mut self, round: &mut dyn FnMut(&str, &mut Edits)) {
        let source = &*self.text;
        let mut edits = Edits {
            source,
            copied: 0,
            out: String::new(),
            changes: Vec::new(),
            notes: Vec::new(),
            remarks: Vec::new(),
        };
        round(source, &mut edits);
        let Edits { copied, mut out, changes, notes, remarks, .. } = edits;
        for (span, message) in notes {
            self.notes.push((self.origin(span), message));
        }
        for (span, message) in remarks {
            self.remarks.push((self.origin(span), message));
        }
        if !changes.is_empty() {
            out.push_str(&source[copied..]);
            self.text = out.into();
            self.rounds.push(changes);
        }
    }

    /// The part of the original that a span of the edited text came from. What was removed at
    /// either end of it stays outside.
    pub fn origin(&self, span: Span) -> Span {
        self.rounds.iter().rev().fold(span, |Span { start, end }, changes| {
            let passed = changes.partition_point(|change| change.after.start <= start);
            let start_before = changes[..passed].last().map_or(start, |change| {
                let past = start.checked_sub(change.after.end);
                past.map_or(change.before.start, |past| change.before.end + past)
            });
            let passed = changes.partition_point(|change| change.after.start < end);
            let end_before = changes[..passed]
                .last()
                .map_or(end, |change| change.before.end + end.saturating_sub(change.after.end));
            Span { start: start_before, end: end_before.max(start_before) }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_leads_back_through_every_round() {
        let original = "> a &quot;b&quot;!! c";
        let mut view = View::new(original);
        view.edit(&mut |_, edits| {
            edits.replace(4, 10, "\"");
            edits.replace(11, 17, "\"");
            edits.remove(17, 19);
        });
        view.edit(&mut |_, edits| edits.remove(0, 2));
        assert_eq!(view.text, "a \"b\" c");
        let origin = |start, end| view.origin(Span::new(start, end)).of(original);
        assert_eq!([origin(0, 1), origin(2, 5), origin(6, 7)], ["a", "&quot;b&quot;", "c"]);
    }
}
