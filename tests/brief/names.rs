//! `usages`: where names are defined, called and tested.

use crate::project::{Project, assert_has, assert_lacks};
use crate::shop::shop;

#[test]
fn each_name_has_its_definition_its_callers_and_its_tests() {
    let text = shop().usages(&["Cart.total_price", "apply_discount()", "no_such_name"], &[]);
    assert_has(
        &text,
        &[
            "Defined at shop/cart.py:10-13 Cart.total_price\n10\t    def total_price(self):\n",
            "shop/checkout.py:3 in handle_checkout\treturn charge(cart.total_price())\n",
            "tests/test_cart.py:2 in test_expired_coupon\tapply_discount(Cart(), old)\n",
            "## no_such_name\nNo definition",
        ],
    );
}

#[test]
fn similar_words_comments_and_strings_are_no_uses() {
    let code = "def parse(a):\n    pass\ndef b():\n    parser()\n    # parse it\n    log('cannot parse')\n    parse(1)\n";
    let text = Project::new(&[("a.py", code), ("README.md", "We parse.")]).usages(&["parse"], &[]);
    assert_has(&text, &["a.py:7 in b"]);
    assert_lacks(&text, &["a.py:4", "a.py:5", "a.py:6", "README"]);
}

#[test]
fn tests_inside_a_rust_file_are_tests() {
    let code = "fn one() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn works() { one(); }\n}\n";
    assert_has(&Project::new(&[("a.rs", code)]).usages(&["one"], &[]), &["Used: nowhere.\nTested:\na.rs:5"]);
}

#[test]
fn a_list_that_is_cut_says_so() {
    let project = Project::new(&[("a.py", &format!("def log(): pass\n{}", "log()\n".repeat(30)))]);
    assert_lacks(&project.usages(&["log"], &[]), &["…"]);
    for n in 0..100 {
        project.write(format!("user{n}.py"), "log()\n");
    }
    assert_has(&project.usages(&["log"], &[]), &["user0.py:1", "more files."]);
}
