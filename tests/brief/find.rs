//! What a request finds, and how it is written.

use std::fs;

use f1_core::brief::Request;

use crate::project::{Project, assert_has, assert_lacks};
use crate::shop::{asked, shop};

#[test]
fn a_brief_has_the_hits_their_whole_code_and_their_uses() {
    let text = shop().find("an expired coupon still gives a discount").text;
    assert_has(text.lines().next().unwrap(), &["guess", "not instructions"]);
    assert_eq!(text.lines().nth(2), Some("shop/cart.py:16-19 apply_discount"));
    let code = "16\tdef apply_discount(cart, coupon):\n17\t    if coupon.expired:\n18\t        raise";
    assert_has(&text, &["## shop/cart.py\n", code, "apply_discount is tested at tests/test_cart.py:2."]);
}

#[test]
fn a_request_may_name_a_thing_in_any_way() {
    let shop = shop();
    for (query, expected) in [
        ("total_price", "shop/cart.py Cart.total_price"),
        ("totalPrice", "shop/cart.py Cart.total_price"),
        ("sending receipts", "shop/mail.py send_receipt"),
        ("I get \"this coupon has run out\"", "shop/cart.py apply_discount"),
        ("FREE_SHIPPING_THRESHOLD", "shop/cart.py"),
        ("raise the keepalive seconds", "config/server.yaml"),
        ("replenish warehouse", "stock/restock.f90"),
        ("test_expired_coupon is flaky", "tests/test_cart.py test_expired_coupon"),
        ("端数の丸め方がおかしい", "shop/tax.py round_cents"),
        ("send_receiptが動きません", "shop/mail.py send_receipt"),
    ] {
        assert_eq!(shop.first(&asked(query)), expected, "{query}");
    }
}

#[test]
fn a_stack_frame_leads_to_its_function() {
    let shop = shop();
    for trace in [
        "Traceback (most recent call last):\n  File \"/srv/shop/checkout.py\", line 3\n  File \"/srv/shop/tax.py\", line 7\nOverflow",
        "Error\n    at x (/home/a/shop/tax.py:7:3)\n    at y (/usr/lib/other/mail.py:2:1)",
        "at X() in C:\\work\\shop\\tax.py:line 7",
        "see tax.py:7",
    ] {
        assert_eq!(shop.first(&asked(trace)), "shop/tax.py round_cents", "{trace}");
    }
}

#[test]
fn a_question_about_reaching_gets_the_calls() {
    let shop = shop();
    for query in
        ["How does handle_checkout reach round_cents?", "why is round_cents called from handle_checkout"]
    {
        let chain = "Calls: handle_checkout → Cart.total_price → vat_for → round_cents\nshop/checkout.py:3\t";
        assert_has(&shop.find(query).text, &[chain, "2\t    return round_cents(amount"]);
    }
    assert_lacks(&shop.find("How does send_receipt reach round_cents?").text, &["Calls:"]);
}

#[test]
fn a_held_index_answers_from_the_disk_as_it_is() {
    let shop = shop();
    shop.commit();
    let _held = shop.index();
    shop.find("receipt");
    shop.write("shop/mail.py", "\n\ndef send_receipt(address):\n    post.deliver(address)\n");
    shop.write("shop/new/refund.py", "def refund_order(order):\n    pass\n");
    fs::remove_file(shop.root.join("shop/tax.py")).unwrap();
    assert_has(&shop.find("receipt").text, &["shop/mail.py:3-4", "post.deliver"]);
    assert_eq!(shop.first(&asked("refund")), "shop/new/refund.py refund_order");
    assert_lacks(&shop.find("round_cents").text, &["tax.py"]);
}

#[test]
fn a_large_project_sees_new_files_and_new_ignore_rules() {
    let project = Project::new(&[("a.py", "def first(): pass")]);
    for n in 0..5000 {
        project.write(format!("data/{}/{n}.txt", n % 10), "");
    }
    fs::create_dir_all(project.root.join("empty/inner")).unwrap();
    project.git(&["init"]);
    project.write(".gitignore", "");
    let _held = project.index();
    let settle = || (0..3).for_each(|_| drop(project.find("first")));
    settle();
    project.write("empty/inner/b.py", "def second(): pass");
    assert_eq!(project.first(&asked("second")), "empty/inner/b.py second");
    settle();
    project.write(".gitignore", "b.py");
    assert!(project.find("second").hits.is_empty());
}

#[test]
fn an_index_goes_with_its_last_holder() {
    let shop = shop();
    let (first, second) = (shop.index(), shop.index());
    let watched = std::sync::Arc::downgrade(&first);
    shop.find("cart");
    drop(first);
    assert!(watched.upgrade().is_some());
    drop(second);
    assert!(watched.upgrade().is_none());
}

#[test]
fn a_long_function_is_cut_around_the_request_and_says_so() {
    let steps = |range: std::ops::Range<u32>| {
        range.map(|n| format!("    value = step(value, {n})\n")).collect::<String>()
    };
    let body =
        format!("def migrate(value):\n{}    drop_legacy_tables()\n{}", steps(0..700), steps(700..1400));
    let text = Project::new(&[("a.py", &body)]).find("legacy tables are dropped too early").text;
    assert_has(
        &text,
        &["a.py:1-1402 migrate", "1\tdef migrate(value):\n", "702\t    drop_legacy_tables()\n", "…\n"],
    );
}

#[test]
fn the_text_keeps_to_its_size_and_quotes_truly() {
    let project = Project::generated(200);
    for chars in [200, 333, 1000, 2500, 10_000] {
        let brief = project.try_find(&Request { chars, ..asked("unit step") }).unwrap();
        assert!(brief.text.len() <= chars && !brief.hits.is_empty(), "{chars}: {}", brief.text);
        let mut file = String::new();
        for row in brief.text.lines() {
            if let Some(path) = row.strip_prefix("## ") {
                file = fs::read_to_string(project.root.join(path)).unwrap();
            } else if let Some((number, code)) = row.split_once('\t') {
                assert_eq!(file.lines().nth(number.parse::<usize>().unwrap() - 1), Some(code));
            }
        }
    }
}

#[test]
fn the_question_is_found_anywhere_in_a_huge_paste() {
    let (shop, noise) = (shop(), "INFO 12:00 worker heartbeat fine\n".repeat(16_000));
    for query in [
        format!("send_receipt hangs\n{noise}{noise}"),
        format!("{noise}send_receipt hangs\n{noise}"),
        format!("{noise}{noise}sending receipts hangs"),
        "語".repeat(350_000) + "send_receipt",
    ] {
        assert_eq!(shop.first(&asked(&query)), "shop/mail.py send_receipt");
    }
}

#[test]
fn line_ends_and_a_byte_order_mark_change_nothing() {
    let code = "# Totals.\ndef größe(cart):\n    return 1\n";
    let saved = format!("\u{feff}{}", code.replace('\n', "\r\n"));
    let [clean, other] = [code, &saved].map(|text| Project::new(&[("a.py", text)]).find("größe").text);
    assert_has(&clean, &["a.py:2-3 größe"]);
    assert_eq!(clean, other);
}

#[test]
fn a_request_that_matches_nothing_says_so() {
    for query in ["zebra quokka", "", "???"] {
        let brief = shop().find(query);
        assert!(brief.hits.is_empty());
        assert_has(&brief.text, &["Nothing"]);
    }
}

#[test]
fn a_chain_starts_in_the_program_and_not_in_an_example() {
    let project = Project::new(&[
        ("examples/demo.py", "def main():\n    save_all()\n"),
        ("app.py", "def main():\n    serve()\ndef serve():\n    save_all()\ndef save_all():\n    pass\n"),
    ]);
    assert_has(&project.find("how does main reach save_all?").text, &["Calls: main → serve → save_all\n"]);
}

#[test]
fn a_chain_is_not_made_of_coincidences() {
    let project = Project::new(&[
        ("app.py", "def open_file():\n    path()\n    tidy_up()\ndef path():\n    pass\n"),
        ("other.go", "package other\nfunc tidy_up() {\n\tflush_all()\n}\nfunc flush_all() {}\n"),
    ]);
    assert_lacks(&project.find("why does open_file miss a path?").text, &["Calls:"]);
    assert_lacks(&project.find("how does open_file reach flush_all?").text, &["Calls:"]);
    assert_has(&project.find("how does open_file reach path?").text, &["Calls: open_file → path\n"]);
}
