//! The English words that say nothing about which code a request means.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::index::terms::{Term, term};

/// Never searched for, unless they are written as code.
const GRAMMAR: &str = "a about after again all also am an and any are aren as at be because been before being but \
    by can cannot could couldn did didn do does doesn doing don for from had has have having he her here his how \
    i if in instead into is isn it its just let ll may me might more must my no nor not now of on only or our \
    out over please re really shall she should shouldn so some still such than that the their them then there \
    these they this those though through to too up us ve very via want was wasn we were what when where whether \
    which while who why will with without won would wouldn yet you your";

/// What people say to an agent about the work itself. They are searched for, but are no reason to speak.
const TALK: &str = "yes yeah yep yup nope ok okay sure fine good great nice cool perfect awesome excellent right \
    correct wrong exactly thanks thank thx ty cheers sorry hello hi hey bye morning night lgtm agree sound look \
    seem make sense go ahead continue proceed carry keep going resume stop wait hold pause cancel abort never \
    mind forget ignore skip try retry redo undo revert roll back start finish done ready next last first second \
    third previous earlier later other another same both either each everything anything something nothing thing \
    stuff one two three option approach plan idea way step part rest change edit fix work working job commit \
    push pull merge rebase amend squash stash stage branch main master origin remote upstream git pr diff status \
    log message tag release ship deploy publish open create draft run rerun test suite lint linter format \
    formatter build compile install check verify pass fail green ci summarize summary recap explain tell say \
    said mean show give write list think know understand remember see get got use need like prefer take took \
    leave put add remove delete update apply accept approve confirm review help short shorter long longer brief \
    simple simpler detail much many less better best bit little lot well actually maybe probably already today \
    tomorrow yesterday time minute moment far left new old code file question answer sentence word english \
    again once ask choose pick decide call happy love hmm oh ah wow oops huh lol yourself whatever else \
    anyway latest request double reasonable implement restart save clean everything away down off";

/// They ask about the code under the cursor, when "this" or "here" goes with them.
const ABOUT_CODE: &str = "why what how explain fix fail wrong broken bug error warning crash refactor simplify \
    rename document test optimize slow faster speed rewrite extract inline review function method class line \
    type loop variable implement complete handle convert comment safe correct call use clean split debug \
    selection selected return throw panic compile readable improve";

pub fn is_grammar(word: &str) -> bool {
    static WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| GRAMMAR.split_ascii_whitespace().collect());
    WORDS.contains(word.to_ascii_lowercase().as_str())
}

pub fn is_talk(word: Term) -> bool {
    static TERMS: LazyLock<FxHashSet<Term>> = LazyLock::new(|| terms(TALK));
    TERMS.contains(&word)
}

pub fn is_about_code(word: Term) -> bool {
    static TERMS: LazyLock<FxHashSet<Term>> = LazyLock::new(|| terms(ABOUT_CODE));
    TERMS.contains(&word)
}

fn terms(list: &str) -> FxHashSet<Term> {
    list.split_ascii_whitespace().map(term).collect()
}
