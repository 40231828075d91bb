//! The codes of the rules of control flow and ids. `docs/diagnostics.md` states each rule.

crate::diagnostic::codes! {
    OUTSIDE_BLOCK = "outside-block",
    MISSING_TERMINATOR = "missing-terminator",
    MISSING_FUNCTION_END = "missing-function-end",
    MISPLACED_PARAMETER = "misplaced-parameter",

    UNDEFINED_ID = "undefined-id",
    MISSING_DECLARATIONS = "missing-declarations",
    DUPLICATE_ID = "duplicate-id",
    WRONG_KIND = "wrong-kind",
    USE_BEFORE_DEFINITION = "use-before-definition",
    USE_NOT_DOMINATED = "use-not-dominated",
    ID_OF_OTHER_FUNCTION = "id-of-other-function",

    BLOCK_BEFORE_DOMINATOR = "block-before-dominator",
    BRANCH_TO_ENTRY = "branch-to-entry",
    BRANCH_TO_OTHER_FUNCTION = "branch-to-other-function",
    EQUAL_TARGETS = "equal-targets",
    BRANCH_WEIGHTS = "branch-weights",
    CONDITION_TYPE = "condition-type",
    SELECTOR_TYPE = "selector-type",
    RETURN_TYPE = "return-type",

    MISPLACED_PHI = "misplaced-phi",
    PHI_PARENTS = "phi-parents",
    PHI_TYPE = "phi-type",

    MISPLACED_MERGE = "misplaced-merge",
    SHARED_MERGE = "shared-merge",
    MERGE_IS_HEADER = "merge-is-header",
    MERGE_IS_CONTINUE_TARGET = "merge-is-continue-target",
    LOOP_CONTROL = "loop-control",

    MISSING_MERGE = "missing-merge",
    HEADER_NOT_DOMINATING = "header-not-dominating",
    BACK_EDGE_TO_NON_LOOP = "back-edge-to-non-loop",
    MISSING_BACK_EDGE = "missing-back-edge",
    MISPLACED_BACK_EDGE = "misplaced-back-edge",
    BRANCH_INTO_CONSTRUCT = "branch-into-construct",
    BAD_SELECTION_EXIT = "bad-selection-exit",
    BAD_LOOP_EXIT = "bad-loop-exit",
    BAD_CONTINUE_EXIT = "bad-continue-exit",
    BAD_CASE_EXIT = "bad-case-exit",
    CASE_OUTSIDE_SWITCH = "case-outside-switch",
    BAD_FALLTHROUGH = "bad-fallthrough",
    UNDECLARED_JOIN = "undeclared-join",
}
