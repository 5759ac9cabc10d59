use crate::support::*;

#[test]
fn paying_a_late_bill_records_the_expense_and_skips_no_month() {
    let home = TestHome::empty();
    home.edit("bills_update", json!([{ "op": "add", "name": "Rent", "amount": 900, "due": "2027-01-31", "repeat": "monthly" }]));
    expect(
        &home.call("brief_get", json!({}))["sections"][0],
        json!({ "source": "bills", "text": "~was due on January 31" }),
    );
    for (amount, next) in [(900.0, "2027-02-28"), (912.5, "2027-03-31")] {
        expect(
            &home.edit(
                "bills_update",
                json!([{ "op": "pay", "name": "rent", "amount": amount }]),
            ),
            json!({ "gate": "confirm" }),
        );
        expect(
            &home.call("bills_get", json!({})),
            json!({ "bills": [{ "due": next, "amount": 900 }] }),
        );
    }
    expect(
        &home.call("bills_get", json!({ "status": "paid" })),
        json!({ "bills": [{ "paidOn": "2027-03-09" }, { "paidOn": "2027-03-09" }] }),
    );
    expect(
        &home.call("budget_get", json!({})),
        json!({ "total": 1812.5 }),
    );
    home.refused(
        "bills_update",
        json!({ "edits": [{ "op": "add", "name": "Gas", "amount": 1.005, "due": "today" }] }),
        "invalid",
    );
}

#[test]
fn limits_warn_shares_are_rounded_once_and_currencies_stay_apart() {
    let home = TestHome::demo();
    let shared = json!({ "op": "add", "amount": 1, "category": "Treats", "paid_by": "Maya", "split": ["Maya", "Leo", "Noor"] });
    let warned = home.edit(
        "expenses_update",
        json!([{ "op": "limit", "category": "treat", "amount": 2.5 }, shared, shared, shared]),
    );
    expect(
        &warned,
        json!({ "warnings": ["~$3 for March, over its limit of $2.50"] }),
    );
    home.edit("expenses_update", json!([{ "op": "add", "amount": 1200, "currency": "jpy", "category": "treats" }, { "op": "settle", "amount": 42.1, "paid_by": "Sam", "split": ["Noor"] }]));
    let balances = [("Leo", -1), ("Maya", 2), ("Noor", -1), ("Sam", 0)]
        .map(|(member, amount)| json!({ "member": member, "amount": amount }));
    expect(
        &home.call("budget_get", json!({})),
        json!({ "total": 87.2, "otherTotals": { "JPY": 1200 }, "balances": balances }),
    );
    home.refused(
        "expenses_update",
        json!({ "edits": [{ "op": "remove", "category": "treats" }] }),
        "ambiguous",
    );
    home.edit("expenses_update", json!([{ "op": "remove", "amount": 1 }]));
    expect(
        &home.call("budget_get", json!({})),
        json!({ "total": 86.2 }),
    );
}

#[test]
fn statements_import_once_whatever_the_bank_and_splitwise_keeps_its_balances() {
    let splitwise = "Note: two people\n\nDatum,Beschreibung,Kategorie,Kosten,Währung,Ann,Bo\n\n2027-01-15,\"Milk, eggs\",Food,1204.50,USD,602.25,-602.25\n\
        2027-01-20,Coffee,Food,6.00,USD,-3.00,3.00\n2027-01-21,Bo paid Ann,Zahlung,500.00,USD,-500.00,500.00\n\n2027-03-01,Total balance, , ,USD,99.25,-99.25\n";
    for (content, balances) in [
        (
            "Date,Description,Amount\n01/15/2027,Shop,\"-$1,204.50\"\n01/20/2027,Coffee,-3.00\n01/20/2027,Coffee,(3.00)\n01/25/2027,Salary,2000\n",
            json!([]),
        ),
        (
            "Konto 123\r\n\r\nBuchungstag;Verwendungszweck;Soll;Haben\r\n15.01.2027;Shop;1.204,50;\r\n20.01.2027;Coffee;6,00;\r\n25.01.2027;Lohn;;2.000,00\r\n",
            json!([]),
        ),
        (
            splitwise,
            json!([{ "member": "Ann", "amount": 99.25 }, { "member": "Bo", "amount": -99.25 }]),
        ),
    ] {
        let home = TestHome::empty();
        home.file("export.csv", content);
        expect(
            &home.json("import export.csv --yes --json"),
            json!({ "writeApplied": true, "skipped": [{}] }),
        );
        expect(
            &home.json("import export.csv --yes --json"),
            json!({ "writeApplied": false }),
        );
        expect(
            &home.call("budget_get", json!({ "month": "2027-01" })),
            json!({ "total": 1210.5, "balances": balances }),
        );
    }
}

#[test]
fn a_statement_whose_signs_could_be_read_two_ways_asks() {
    let home = TestHome::empty();
    home.file(
        "bank.csv",
        "Date,Description,Amount\n2027-03-01,Salary,3000.00\n2027-03-02,Interest,1.20\n2027-03-03,Rent,-1200.00\n",
    );
    home.fails("import bank.csv --yes", "--spending");
    home.ok("import bank.csv --yes --spending negative");
    expect(
        &home.call("budget_get", json!({})),
        json!({ "total": 1200.0 }),
    );
}

#[test]
fn editing_a_bill_keeps_its_day_of_the_month_and_its_number_of_instalments() {
    for (due, repeat, moved_to, left) in [
        (
            "2027-01-31",
            "monthly",
            "2027-02-28",
            json!([{ "due": "2027-03-31" }]),
        ),
        (
            "2027-03-10",
            "FREQ=MONTHLY;COUNT=2",
            "2027-04-12",
            json!([]),
        ),
    ] {
        let home = TestHome::empty();
        let pay = json!([{ "op": "pay", "name": "rent" }]);
        home.edit(
            "bills_update",
            json!([{ "op": "add", "name": "rent", "amount": 1000, "due": due, "repeat": repeat }]),
        );
        home.edit("bills_update", pay.clone());
        home.edit(
            "bills_update",
            json!([{ "op": "edit", "name": "rent", "amount": 1100, "due": moved_to }]),
        );
        let part = home.call(
            "bills_update",
            json!({ "edits": [{ "op": "pay", "name": "rent", "amount": 100 }] }),
        );
        expect(&part, json!({ "spoken": "~The bill was for" }));
        home.edit("bills_update", pay);
        expect(&home.call("bills_get", json!({})), json!({ "bills": left }));
    }
}
