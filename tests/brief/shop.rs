//! A small project with some of everything, and shorthands for asking about it.

use std::sync::Arc;

use f1_core::base::task::Cancel;
use f1_core::brief::{self, Brief, Editor, Request};
use f1_core::index::Index;

use crate::project::Project;

const CART: &str = r#"from shop.tax import vat_for

FREE_SHIPPING_THRESHOLD = 50


class Cart:
    def add_item(self, item, quantity):
        self.items.append((item, quantity))

    def total_price(self):
        """The sum of the items, with tax."""
        net = sum(item.price * quantity for item, quantity in self.items)
        return net + vat_for(net, self.country)


def apply_discount(cart, coupon):
    if coupon.expired:
        raise ValueError("this coupon has run out")
    cart.discount = coupon.percent
"#;
const TAX: &str = "def vat_for(amount, country):
    return round_cents(amount * RATES[country])


# 端数を丸める
def round_cents(amount):
    return int(amount * 100) / 100
";
const CHECKOUT: &str = "def handle_checkout(request):
    cart = request.session.cart
    return charge(cart.total_price())


def charge(amount):
    return gateway.pay(amount)
";

pub fn shop() -> Project {
    Project::new(&[
        ("shop/cart.py", CART),
        ("shop/tax.py", TAX),
        ("shop/checkout.py", CHECKOUT),
        ("shop/mail.py", "def send_receipt(address):\n    smtp.deliver(address)\n"),
        ("tests/test_cart.py", "def test_expired_coupon():\n    apply_discount(Cart(), old)\n"),
        ("config/server.yaml", "server:\n  port: 8080\n  keepalive_seconds: 75\n"),
        ("stock/restock.f90", "subroutine replenish_warehouse(level)\n  level = level + 1\nend subroutine\n"),
        ("README.md", "# Shop\n\nA shop.\n"),
    ])
}

pub fn asked(query: &str) -> Request {
    Request { query: query.into(), ..Request::default() }
}

pub fn prompt(query: &str) -> Request {
    Request { unasked: true, ..asked(query) }
}

pub fn cursor(file: &str, line: u32) -> Editor {
    Editor { file: Some(file.into()), line: Some(line), ..Editor::default() }
}

impl Project {
    pub fn index(&self) -> Arc<Index> {
        Index::of(&self.root, &self.request().cache_dir, &[]).unwrap()
    }

    pub fn try_find(&self, request: &Request) -> Option<Brief> {
        brief::find(&self.index(), request, &Cancel::default()).unwrap()
    }

    pub fn find(&self, query: &str) -> Brief {
        self.try_find(&asked(query)).unwrap()
    }

    /// The first hit, as `path name`.
    pub fn first(&self, request: &Request) -> String {
        let hit = self.try_find(request).unwrap().hits.remove(0);
        format!("{} {}", hit.path, hit.name).trim_end().into()
    }

    pub fn usages(&self, names: &[&str], deny: &[String]) -> String {
        let names: Vec<_> = names.iter().map(ToString::to_string).collect();
        brief::usages(&self.index(), &names, deny, &Cancel::default()).unwrap()
    }
}
