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

#[test]
fn a_refund_lowers_its_category_and_goes_back_to_those_who_shared_the_cost() {
    let home = TestHome::demo();
    let tent = json!({ "op": "add", "amount": 90, "category": "camping", "note": "tent", "paid_by": "Maya", "split": ["Maya", "Leo"], "outsiders": ["the Garcias"] });
    home.edit(
        "expenses_update",
        json!([tent, { "op": "limit", "category": "camping", "amount": 100 }]),
    );
    home.edit(
        "expenses_update",
        json!([{ "op": "refund", "amount": 30, "note": "tent" }]),
    );
    expect(
        &home.call("budget_get", json!({ "category": "Camping" })),
        json!({ "total": 60, "spoken": "You have spent $60 on camping in March. That leaves $40 of its $100 limit." }),
    );
    expect(
        &home.call("budget_get", json!({})),
        json!({ "spoken": "~he Garcias owe Maya $20" }),
    );
    let back = json!([{ "op": "settle", "paid_by": "Garcias", "amount": 20, "split": ["Maya"] }]);
    home.edit("expenses_update", back.clone());
    expect(
        &home.edit("expenses_update", back),
        json!({ "writeApplied": false, "spoken": "~no longer owe" }),
    );
    home.edit("members_update", json!([{ "op": "remove", "name": "Leo" }]));
    home.edit(
        "expenses_update",
        json!([{ "op": "settle", "paid_by": "Leo" }]),
    );
    expect(
        &home.call("budget_get", json!({})),
        json!({ "payments": [{ "from": "Sam", "to": "Noor" }] }),
    );
    let far_off = json!({ "edits": [{ "op": "add", "amount": 5, "date": "2062-03-01" }] });
    home.refused("expenses_update", far_off, "invalid");
}

#[test]
fn someone_who_is_even_stays_even_while_others_share_costs() {
    let home = TestHome::demo();
    let share = |amount: f64, split: Value| {
        home.edit(
            "expenses_update",
            json!([{ "op": "add", "amount": amount, "paid_by": "Noor", "split": split }]),
        );
    };
    share(100.0, json!(["Noor", "Sam", "Leo"]));
    for owed in home.call("budget_get", json!({}))["payments"]
        .as_array()
        .unwrap()
    {
        let back = json!({ "op": "settle", "paid_by": owed["from"], "split": [owed["to"]], "amount": owed["amount"] });
        home.edit("expenses_update", json!([back]));
    }
    expect(
        &home.call("budget_get", json!({})),
        json!({ "payments": [] }),
    );
    for amount in [10.01, 0.01, 7.0] {
        share(amount, json!(["Noor", "Sam", "Maya"]));
        expect(
            &home.call("budget_get", json!({}))["balances"][0],
            json!({ "member": "Leo", "amount": 0 }),
        );
    }
}

#[test]
fn an_expense_is_corrected_in_place_and_removing_a_payment_reopens_its_bill() {
    let home = TestHome::empty();
    home.edit(
        "expenses_update",
        json!([{ "op": "add", "amount": 54, "note": "Corner shop", "date": "friday" }]),
    );
    home.edit(
        "expenses_update",
        json!([{ "op": "edit", "note": "corner shop", "amount": 45, "category": "groceries" }]),
    );
    expect(
        &home.call("budget_get", json!({})),
        json!({ "expenses": [{ "amount": 45, "category": "groceries", "date": "2027-03-05" }] }),
    );
    home.edit("bills_update", json!([{ "op": "add", "name": "Rent", "amount": 900, "due": "2027-03-01", "repeat": "monthly" }]));
    home.edit("bills_update", json!([{ "op": "pay", "name": "rent" }]));
    home.edit(
        "expenses_update",
        json!([{ "op": "remove", "note": "rent" }]),
    );
    expect(
        &home.call("bills_get", json!({})),
        json!({ "bills": [{ "name": "Rent", "due": "2027-03-01" }] }),
    );
}

#[test]
fn a_shared_bill_on_autopay_is_never_late_and_is_recorded_on_each_of_its_days() {
    let mut home = TestHome::demo();
    let rent = json!({ "op": "add", "name": "Rent", "amount": 1000, "due": "2027-04-01", "repeat": "monthly", "autopay": true, "paid_by": "Maya", "split": ["Maya", "Leo"] });
    expect(
        &home.edit("bills_update", json!([rent])),
        json!({ "gate": "confirm" }),
    );
    home.at("2027-05-03T12:00:00Z");
    assert!(
        !home
            .call("bills_get", json!({ "status": "overdue" }))
            .to_string()
            .contains("Rent")
    );
    home.ok("tick");
    home.ok("tick");
    for month in ["2027-04", "2027-05"] {
        expect(
            &home.call("budget_get", json!({ "month": month })),
            json!({ "total": 1000, "expenses": [{ "date": format!("{month}-01"), "split": ["Leo", "Maya"] }] }),
        );
    }
    expect(
        &home.call("budget_get", json!({})),
        json!({ "spoken": "~Leo owes Maya $1000" }),
    );
}
