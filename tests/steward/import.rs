use crate::support::*;

const PANTRY: &str = "name,quantity,unit,expires\nCrème fraîche,0.5,l,2027-03-31\nRice,1250.5,g,\n\"Tea, green\",3,,2027-04-02\n";

pub fn pantry_from(name: &str, content: impl AsRef<[u8]>, flags: &str) -> Value {
    let home = TestHome::empty();
    home.file(name, content);
    let command = format!("import {name} --yes --json{flags}");
    expect(&home.json(&command), json!({ "writeApplied": true }));
    expect(&home.json(&command), json!({ "writeApplied": false }));
    home.json("export")["entries"]["pantry"].take()
}

#[test]
fn a_pantry_file_reads_the_same_however_it_was_saved() {
    let clean = pantry_from("pantry.csv", PANTRY, "");
    expect(
        &clean["rice"],
        json!({ "unit": "g", "lots": [{ "amount": { "quantity": "2501/2" } }] }),
    );
    let european = "\u{FEFF}Our pantry\r\n\r\nITEM;Qty;Units;Best before\r\nCrème fraîche ;0,5;L;31.03.2027\r\n;;;\r\nRice;1.250,5;G;-\r\nTea, green;3;;2.4.27\r\nTotal;4;;\r\n";
    let american = "Product\tAmount\tExpiry Date\tNotes\nCrème fraîche\t½ litre\t3/31/2027\t\nRice\t1,250.5 g\t\tbasmati\nTea, green\t3\t4/2/2027\t\n";
    let utf16: Vec<u8> = "\u{FEFF}"
        .encode_utf16()
        .chain(american.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = encoding_rs::WINDOWS_1252.encode(PANTRY).0.into_owned();
    for variant in [
        european.into(),
        american.into(),
        utf16,
        windows,
        PANTRY.replace('\n', "\r").into_bytes(),
    ] {
        assert_eq!(pantry_from("pantry.csv", variant, ""), clean);
    }
}

#[test]
fn a_file_that_cannot_be_read_one_way_names_the_cause_and_imports_nothing() {
    let home = TestHome::empty();
    let before = home.ok("export");
    for (content, why) in [
        ("name,quantity,colour\ntea,1,green\n", "“colour”"),
        ("name,quantity\ntea,1\n\njam,-2\n", "Line 4"),
        (
            "name,quantity\ntea,1\njam,two-ish\n",
            "“two-ish” is not a number",
        ),
        ("name;quantity\nrice;1,250\n", "--decimal-mark"),
        ("name,quantity,expires\ntea,1,03/04/2027\n", "--date-order"),
        ("name,quantity\nmilk,0,5\n", "under no header"),
        ("name,quantity\n\"tea,1\njam,2\nrice,3\n", "never closed"),
        ("tea,1\njam,2\n", "no header"),
        (
            "<html><body>Please accept cookies</body></html>",
            "no recipe",
        ),
        ("", "empty"),
    ] {
        home.file("file.csv", content);
        home.fails("import file.csv --yes", why);
    }
    home.file("file.csv", PANTRY);
    assert!(
        home.ok("import file.csv --dry-run")
            .contains("Pantry, Rice: new, 1250.5 g")
    );
    assert_eq!(home.ok("export"), before);
    let settled = pantry_from(
        "p.csv",
        "name;quantity;expires;colour\nrice;1,250;03/04/2027;white\n",
        " --decimal-mark comma --date-order dmy --ignore-column Colour",
    );
    let marked = pantry_from(
        "p.csv",
        "name,quantity,unit,low at,purchased,expires\nFRIDGE\nrice,2,kg,500 g,2027-03-01,March 2028\n",
        "",
    );
    expect(
        &marked,
        json!({ "rice": { "low_at": { "quantity": "1/2" }, "lots": [{ "expires": "2028-03-31" }] }, "fridge": null }),
    );
    expect(
        &settled["rice"]["lots"],
        json!([{ "amount": { "quantity": "5/4" }, "expires": "2027-04-03" }]),
    );
}

#[test]
fn a_saved_page_becomes_a_recipe_by_json_ld_or_microdata() {
    let json_ld = r#"<!doctype html><SCRIPT type='application/ld+json'>{"@type":"WebSite"}</SCRIPT><script type="application/ld+json">
        {"@graph":[{"@type":["Recipe"],"name":"Leek &amp;amp; lentil soup","recipeYield":["4 bowls"],"prepTime":"PT10M","cookTime":"PT25M",
        "recipeIngredient":["For the soup:","3 <b>leeks</b>,
        sliced","300g red lentils"],"recipeInstructions":[{"@type":"HowToSection","itemListElement":[{"text":"Rinse."},{"text":"Simmer."}]}]}]};</script>"#;
    let microdata = r#"<div itemscope itemtype="https://schema.org/Recipe"><p itemprop="author" itemscope><b itemprop="name">Ann</b></p>
        <h1 itemprop="name">Leek &amp; lentil soup</h1><i itemprop="recipeYield">Serves 4</i><time itemprop="totalTime" datetime="PT35M">a while</time>
        <li itemprop="recipeIngredient">3 <b>leeks</b>,
        sliced<li itemprop="recipeIngredient">300g red lentils</li><ol itemprop="recipeInstructions"><li>Rinse.<li>Simmer.</ol></div>"#;
    for page in [json_ld, microdata] {
        let home = TestHome::empty();
        home.file("soup.html", page);
        home.ok("import soup.html --yes");
        let ingredients = json!([{ "text": "3 leeks, sliced", "name": "leeks", "quantity": 6 }, { "name": "red lentils", "quantity": 600, "unit": "g" }]);
        let recipe = json!({ "name": "Leek & lentil soup", "totalMinutes": 35, "ingredients": ingredients, "steps": [{ "text": "Rinse." }, { "text": "Simmer." }] });
        expect(
            &home.call("recipe_get", json!({ "recipe": "soup", "servings": 8 })),
            json!({ "recipe": recipe }),
        );
    }
}

#[test]
fn pictures_embedded_in_markdown_are_neither_steps_nor_a_reason_to_refuse() {
    let home = TestHome::empty();
    let picture = format!("data:image/png;base64,{}=", "iVBORw0K".repeat(50_000));
    let steps =
        format!("1. Toast it.\n\n![done]({picture})\n\n[image1]: <data:image/gif;base64,R0lGOD==>");
    home.file(
        "toast.md",
        format!(
            "# Toast\n![toast]({picture})\n\n## Ingredients\n- 1 slice bread\n\n## Method\n{steps}"
        ),
    );
    home.ok("import toast.md --yes");
    expect(
        &home.call("recipe_get", json!({ "recipe": "toast" })),
        json!({ "recipe": { "steps": [{ "text": "Toast it." }] } }),
    );
    assert!(!home.ok("export").contains("base64"));
}

#[test]
fn a_file_in_a_central_european_or_cyrillic_encoding_keeps_its_letters() {
    for (encoding, foods) in [
        (
            encoding_rs::WINDOWS_1250,
            ["Mąka żytnia", "Śmietana", "Masło świeże"],
        ),
        (
            encoding_rs::WINDOWS_1251,
            ["Молоко", "Гречневая крупа", "Сметана"],
        ),
    ] {
        let csv = format!("name,quantity\n{},1\n", foods.join(",1\n"));
        assert_eq!(
            pantry_from("pantry.csv", encoding.encode(&csv).0, ""),
            pantry_from("pantry.csv", &csv, "")
        );
    }
}

#[test]
fn a_small_file_that_would_fill_memory_is_refused_by_its_limit() {
    let home = TestHome::empty();
    for (name, content, limit) in [
        (
            "marks.cook",
            "@".repeat(150_000),
            "marks in a Cooklang recipe",
        ),
        (
            "objects.json",
            format!("[{}{{}}]", "{\"a\":0},".repeat(250_000)),
            "objects in one JSON file",
        ),
        (
            "commas.csv",
            format!("name,quantity\nrice{}", ",".repeat(3_000_000)),
            "cells in a file",
        ),
    ] {
        home.file(name, content);
        home.fails(&format!("import {name} --yes"), limit);
    }
}

#[test]
fn files_as_people_save_them_are_what_they_look_like() {
    let home = TestHome::empty();
    home.file("shopping.txt", "2 l milk\n6 eggs\nbread\n");
    home.ok("import shopping.txt --yes");
    assert_eq!(home.list().len(), 3);
    home.file("pantry.csv", "name,quantity\nrice,none\n");
    home.ok("import pantry.csv --yes");
    expect(
        &home.call("pantry_query", json!({ "item": "rice" })),
        json!({ "item": { "level": "out" } }),
    );
    home.file("answer.txt", "```json\n{\"@type\":\"Recipe\",\"name\":\"Toast\",\"recipeIngredient\":[\"1 slice bread\"]}\n```\n");
    expect(
        &home.json("import answer.txt --yes --json"),
        json!({ "recipes": [{ "name": "Toast" }] }),
    );
}
