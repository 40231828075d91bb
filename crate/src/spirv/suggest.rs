//! Finds the word that a misspelt one was meant to be.

/// Longer words get no suggestion, and later candidates are not looked at.
const LONGEST_WORD: usize = 64;
const MOST_CANDIDATES: usize = 4096;

/// The candidate nearest to `word`, if it is near enough to be a slip of the fingers.
pub(crate) fn suggest<'a>(
    word: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    if word.len() > LONGEST_WORD {
        return None;
    }
    let mut allowed = (word.len() / 4).clamp(1, 3);
    let mut best = None;
    for candidate in candidates.take(MOST_CANDIDATES).filter(|&candidate| candidate != word) {
        if candidate.eq_ignore_ascii_case(word) {
            return Some(candidate);
        }
        if allowed > 0 && candidate.len().abs_diff(word.len()) <= allowed {
            let distance = strsim::osa_distance(word, candidate);
            if distance <= allowed {
                (best, allowed) = (Some(candidate), distance - 1);
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::suggest;

    #[test]
    fn only_a_near_word_is_suggested() {
        let words = ["Uniform", "UniformConstant", "Input", "Output"];
        assert_eq!(suggest("Unifrom", words.into_iter()), Some("Uniform"));
        assert_eq!(suggest("OUTPUT", words.into_iter()), Some("Output"));
        assert_eq!(suggest("Private", words.into_iter()), None);
    }
}
