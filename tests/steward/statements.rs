use std::{fs, path::Path};

use crate::support::*;

fn in_late_march() -> TestHome {
    let mut home = TestHome::empty();
    home.at("2027-03-29T12:00:00Z");
    home
}

fn import(home: &TestHome, content: &str, flags: &str) -> Value {
    home.file("bank.csv", content);
    home.json(format!("import bank.csv --yes --json {flags}").trim())
}

fn fates(result: &Value) -> Vec<&str> {
    let rows = result["statement"]["rows"].as_array().unwrap();
    rows.iter().map(|row| text(&row["fate"])).collect()
}

fn total(home: &TestHome) -> f64 {
    home.call("budget_get", json!({ "month": "2027-03" }))["total"]
        .as_f64()
        .unwrap()
}

#[test]
fn every_banks_layout_is_read_unaided() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/statements");
    let banks: Vec<Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let home = in_late_march();
    for bank in banks {
        let name = text(&bank["file"]);
        // A file that names its currency must be believed, whatever the household's is.
        let own = if bank["currencyShown"] == true {
            "MXN"
        } else {
            text(&bank["currency"])
        };
        home.write("settings_update", json!({ "currency": own }));
        home.file(name, fs::read(folder.join(name)).unwrap());
        let row =
            |row: &Value| json!({ "date": row[0], "amount": row[1], "currency": bank["currency"] });
        let want: Vec<Value> = bank["rows"].as_array().unwrap().iter().map(row).collect();
        let got = home.json(&format!("import {name} --dry-run --json"));
        assert!(
            holds(&got["statement"]["rows"], &json!(want)),
            "{name}: {got}"
        );
    }
}

#[test]
fn what_could_be_read_two_ways_is_asked_once_for_that_bank() {
    for (first, flag, answer, second) in [
        (
            "Date,Description,Amount\n2027-03-01,Kim,30.00\n2027-03-02,Lee,1.20\n2027-03-03,Shop,-12.00\n",
            "--spending",
            "negative",
            "Date,Description,Amount\n2027-03-11,Kim,3.00\n2027-03-12,Lee,1.00\n2027-03-13,Shop,-8.00\n",
        ),
        (
            "Siku;Nani;Kiasi;Aina\n15.03.2027;Duka;12,00;toa\n16.03.2027;Kazi;500,00;weka\n",
            "--spending-word",
            "toa",
            "Siku;Nani;Kiasi;Aina\n18.03.2027;Soko;8,00;toa\n19.03.2027;Kazi;5,00;weka\n",
        ),
        (
            "2027-03-15,Shop,-12.00,-10.50\n",
            "--column",
            "3=amount",
            "2027-03-18,Cafe,-8.00,-7.00\n",
        ),
        (
            "Date,Description,Amount\n01/03/2027,Shop,-12.00\n",
            "--date-order",
            "dmy",
            "Date,Description,Amount\n02/03/2027,Cafe,-8.00\n",
        ),
    ] {
        let home = in_late_march();
        home.file("bank.csv", first);
        home.fails("import bank.csv --yes", flag);
        assert_eq!(total(&home), 0.0);
        import(&home, first, &format!("{flag} {answer}"));
        import(&home, second, "");
        assert_eq!(total(&home), 20.0, "{flag}");
    }
}

#[test]
fn a_running_balance_finds_the_amount_and_its_direction_in_any_language() {
    let home = in_late_march();
    let newest_first = "Siku;Nani;Aina;Baki;Kiasi\n18.03.2027;Soko;toa;1.480,00;8,00\n17.03.2027;Kazi;weka;1.488,00;500,00\n15.03.2027;Duka;toa;988,00;12,00\n";
    let read = import(&home, newest_first, "");
    expect(
        &read["statement"],
        json!({ "moneyOut": { "USD": 20 }, "moneyIn": { "USD": 500 }, "agreesWithBalance": true }),
    );
}

#[test]
fn a_bad_statement_names_its_line_and_books_nothing() {
    let home = in_late_march();
    for (content, flags, why) in [
        (
            "Date,Payee,Amount\n2027-03-15,Shop,-1.00\n2027-03-16,Cafe,-2.OO\n",
            "",
            "Line 3",
        ),
        (
            "Date,Payee,Amount\n2027-03-15,Shop,-1.00\n2027-02-31,Cafe,-2.00\n",
            "",
            "Line 3",
        ),
        (
            "Date,Payee,Amount\n2027-03-15,Shop,-1.00\n2027-03-16,Cafe,-1,204.50\n2027-03-17,Bar,-3.00\n",
            "",
            "Line 3",
        ),
        (
            "Date,Payee,Amount\n2027-03-16,Cafe,-1,204.50\n",
            "",
            "Line 2",
        ),
        (
            "Date,Payee,Amount (EUR)\n2027-03-15,Shop,-1.00\n",
            " --currency GBP",
            "in EUR",
        ),
        ("Date,Payee,Amount\n", "", "no transaction"),
        ("!Type:Bank\nD03/15/2027\nT-1.00\n^\n", "", "QIF"),
        ("OFXHEADER:100\n<OFX><STMTTRN><TRNAMT>-1", "", "cut short"),
    ] {
        home.file("bank.csv", content);
        home.fails(&format!("import bank.csv --yes{flags}"), why);
    }
    assert_eq!(total(&home), 0.0);
}

#[test]
fn each_payment_is_counted_once_whichever_is_recorded_first() {
    let home = in_late_march();
    home.edit(
        "expenses_update",
        json!([{ "op": "add", "amount": 84.27, "category": "groceries", "date": "2027-03-13" }]),
    );
    home.edit("bills_update", json!([
        { "op": "add", "name": "Water", "amount": 40, "due": "2027-03-20", "repeat": "monthly" },
        { "op": "add", "name": "Power", "amount": 80, "due": "2027-03-15", "autopay": true, "repeat": "monthly" },
    ]));
    let statement = "Date,Description,Amount\n2027-03-15,FRESHWAY 0412,-84.27\n2027-03-16,CITY POWER CO,-93.10\n2027-03-18,METRO WATER,-40.00\n\
        2027-03-19,SHOE BARN,-60.00\n2027-03-20,SHOE BARN,25.00\n2027-03-21,TRANSFER TO SAVINGS,-300.00\n2027-03-22,AMEX EPAYMENT,-512.40\n\
        2027-03-23,ACME PAYROLL,2000.00\n2027-03-24,WORK TRIP HOTEL,-200.00\n2027-03-25,PIZZA PLACE,-31.45\n";
    home.ok("tick");
    let first = import(&home, statement, "--leave-out 10");
    assert_eq!(
        fates(&first),
        [
            "matched", "matched", "matched", "expense", "refund", "transfer", "transfer", "income",
            "left_out", "expense"
        ]
    );
    assert_eq!(total(&home), 283.82);
    expect(
        &home.call("bills_get", json!({ "status": "overdue" })),
        json!({ "bills": [] }),
    );

    home.edit(
        "expenses_update",
        json!([
            { "op": "add", "amount": 31.45, "category": "eating out", "date": "2027-03-24" },
            { "op": "edit", "note": "shoe barn", "category": "clothes" },
        ]),
    );
    expect(
        &import(&home, statement, "--leave-out 10"),
        json!({ "writeApplied": false }),
    );
    assert_eq!(total(&home), 283.82);
    let later = import(
        &home,
        "Date,Description,Amount\n2027-03-27,FRESHWAY 0099,-5.10\n2027-03-28,POS SHOE BARN LEEDS,-9.00\n",
        "",
    );
    expect(
        &later["statement"]["rows"],
        json!([{ "bookedAs": "groceries" }, { "bookedAs": "clothes" }]),
    );

    let restored = TestHome::bare();
    restored.file("backup.json", home.ok("export"));
    restored.ok("import backup.json --yes");
    expect(
        &import(&restored, statement, "--leave-out 10"),
        json!({ "writeApplied": false }),
    );
}

#[test]
fn weak_signs_never_decide_which_way_money_went() {
    let home = in_late_march();
    for (rows, spent) in [
        (
            "Date,Description,State,Amount\n2027-03-15,Fuel,IN,-40.00\n",
            Some(40.0),
        ),
        (
            "Date,Description,Card,Amount\n2027-03-15,Shoes,Credit,-50.00\n2027-03-16,Tea,Debit,-2.00\n",
            Some(52.0),
        ),
        (
            "Date,Description,Amount\n2027-03-15,Nanny salary,-900.00\n2027-03-16,ACME LTD,2500.00\n",
            None,
        ),
        (
            "Date,Description,Amount\n2027-03-15,SHOP,84.20\n2027-03-16,SHOP,-30.00\n2027-03-17,ACH PMT,-500.00\n",
            None,
        ),
        (
            "Date,Description,Type,Amount\n2027-03-15,Shop,POS,5.00\n2027-03-16,ACME,BGC,500.00\n2027-03-17,Gas,DD,30.00\n",
            None,
        ),
        (
            "15/03/2027,ACME,900.00,,1900.00\n16/03/2027,SHOP,,12.30,1887.70\n17/03/2027,CAFE,,5.00,1882.70\n",
            None,
        ),
    ] {
        home.file("bank.csv", rows);
        match spent {
            Some(spent) => expect(
                &home.json("import bank.csv --dry-run --json")["statement"],
                json!({ "moneyOut": { "USD": spent } }),
            ),
            None => home.fails("import bank.csv --yes", "I can't tell"),
        }
    }
    home.file(
        "stock.csv",
        "Item,Amount,Date\nMilk,2,2027-03-15\nRice,1,2027-03-16\n",
    );
    expect(
        &home.json("import stock.csv --dry-run --json"),
        json!({ "statement": null }),
    );
}

#[test]
fn a_match_keeps_shares_true_and_a_transfer_pays_no_bill() {
    let mut home = TestHome::demo();
    home.at("2027-03-29T12:00:00Z");
    home.edit("bills_update", json!([
        { "op": "add", "name": "Rent", "amount": 500, "due": "2027-03-25" },
        { "op": "add", "name": "Electricity", "amount": 80, "due": "2027-03-30", "autopay": true, "paid_by": "Maya", "split": ["Maya", "Leo"] },
    ]));
    let rows = "Date,Description,Amount\n2027-03-25,Online Transfer to SAV 1234,-500.00\n2027-03-28,CITY ELECTRICITY,-95.10\n\
        2027-03-26,PAYAPP,-100.00\n2027-03-27,PAYAPP,80.00\n2027-03-28,PAYAPP,90.00\n";
    assert_eq!(
        fates(&import(&home, rows, "")),
        ["transfer", "matched", "expense", "refund", "income"]
    );
    expect(
        &home.call("budget_get", json!({}))["balances"][0],
        json!({ "member": "Leo", "amount": -47.55 }),
    );
}
