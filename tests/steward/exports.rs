//! Other programs' files, in and out. The samples are made here, to those programs' formats.

use crate::support::browser::Browser;
use std::io::{Cursor, Write};

use crate::{import::pantry_from, support::*};

fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

fn bytes(json: Value) -> Vec<u8> {
    json.to_string().into_bytes()
}

/// One recipe for two, in 15 minutes, in every format.
fn porridges() -> Vec<(&'static str, Vec<u8>)> {
    let paprika = json!({ "name": "Porridge", "servings": "2 bowls", "prep_time": "5 min", "cook_time": "10 min", "total_time": null, "ingredients": "1/3 cup oats\n\nsalt", "directions": "Simmer the oats." });
    let rows = json!([{ "title": "Base", "quantity": 0.333, "unit": { "name": "cup" }, "food": { "name": "oats" } }, { "quantity": 1, "food": null, "note": "salt" }]);
    let mealie = json!({ "name": "Porridge", "recipeServings": 0, "recipeYield": "2", "prepTime": "5 minutes", "performTime": "PT10M", "recipeIngredient": rows, "recipeInstructions": [{ "text": "Simmer the oats." }] });
    let database = json!({
        "recipes": [{ "id": "r", "name": "Porridge", "recipe_servings": 2, "total_time": "15" }],
        "recipes_ingredients": [{ "recipe_id": "r", "position": 1, "note": "salt", "quantity": 1 }, { "recipe_id": "r", "position": 0, "quantity": 0.3333, "unit_id": "u", "food_id": "f" }],
        "recipe_instructions": [{ "recipe_id": "r", "text": "Simmer the oats." }], "ingredient_foods": [{ "id": "f", "name": "oats" }], "ingredient_units": [{ "id": "u", "name": "cup" }],
    });
    let rows = json!([{ "amount": 0.333, "unit": { "name": "cup" }, "food": { "name": "oats" } }, { "is_header": true, "note": "Then" }, { "amount": 1, "no_amount": true, "food": { "name": "salt" } }]);
    let tandoor = json!({ "name": "Porridge", "servings": 2, "working_time": 5, "waiting_time": 10, "steps": [{ "instruction": "Simmer {{ ingredients[0] }}.", "ingredients": rows }] });
    let owl = json!({ "name": "Home", "recipes": [{ "name": "Porridge", "yields": 2, "time": 15, "description": "1. Simmer the @oats{1/3 cup}.", "items": [{ "name": "oats", "description": "1/3 cup" }, { "name": "salt", "description": "" }] }] });
    vec![
        ("all.paprikarecipes", zip(&[("Porridge.paprikarecipe", &gzip(&bytes(paprika))), ("__MACOSX/._Porridge.paprikarecipe", b"junk")])),
        ("mealie.zip", zip(&[("recipes/p/p.json", &bytes(mealie)), ("recipes/p/images/original.webp", b"junk")])),
        ("backup.zip", zip(&[("database.json", &bytes(database))])),
        ("tandoor.zip", zip(&[("1.zip", &zip(&[("recipe.json", &bytes(tandoor))]))])),
        ("kitchenowl.json", bytes(owl)),
        ("Porridge.cook", b"---\r\nservings: 2\r\ntime: 15 minutes\r\n---\r\nSimmer the @oats{1/3%cup} with @salt. -- gently\r\n".into()),
        ("notes.txt", b"Porridge\nServes 2 | Prep time: 5 min | Cook time: 10 min\n\n1/3 cup oats\nsalt\n\nSimmer the oats until thick.".into()),
        ("notes.md", "# Porridge\n**Serves:** 2\nTotal time: 15 min\n## Ingredients\n* ⅓ cup oats\n* salt\n## Directions\n1. Simmer the oats.\n## Notes\nGood.".into()),
    ]
}

#[test]
fn every_format_gives_the_same_recipe_and_importing_twice_adds_nothing() {
    let ingredients = json!([{ "name": "oats", "quantity": 1, "unit": "cup" }, { "name": "salt", "quantity": null }]);
    for (name, content) in porridges() {
        let home = TestHome::empty();
        home.file(name, content);
        expect(
            &home.json(&format!("import {name} --yes --json")),
            json!({ "changes": [{ "name": "Porridge" }], "skipped": [] }),
        );
        expect(
            &home.json(&format!("import {name} --yes --json")),
            json!({ "writeApplied": false, "unchanged": 1 }),
        );
        let recipe = json!({ "totalMinutes": 15, "ingredients": ingredients, "steps": [{ "text": "~oats" }] });
        expect(
            &home.call("recipe_get", json!({ "recipe": "porridge", "servings": 6 })),
            json!({ "recipe": recipe }),
        );
    }
}

#[test]
fn a_folder_reports_what_it_skipped_and_a_bad_archive_imports_nothing() {
    let home = TestHome::empty();
    let before = home.ok("export");
    let whole = porridges().remove(0).1;
    home.file("cut.zip", &whole[..whole.len() / 2]);
    home.file(
        "bomb.zip",
        zip(&[
            ("good.json", &porridges()[4].1),
            ("big.paprikarecipe", &gzip(&vec![b' '; 65 << 20])),
        ]),
    );
    std::fs::File::create(home.file("huge.zip", ""))
        .unwrap()
        .set_len(513 << 20)
        .unwrap();
    for (name, why) in [
        ("cut.zip", "cut short"),
        ("bomb.zip", "64 MiB"),
        ("huge.zip", "512 MiB"),
        ("http://localhost/recipe", "private"),
        ("https://recipes.example/", "offline"),
    ] {
        home.fails(&format!("import {name} --yes"), why);
    }
    assert_eq!(home.ok("export"), before);
    for (name, content) in porridges().into_iter().skip(5).chain([
        ("empty.html", b"<html>".into()),
        ("taxes.pdf", Vec::new()),
        ("photo.jpg", Vec::new()),
    ]) {
        home.file(&format!("recipes/deep/{name}"), content);
    }
    let changes = ["Porridge", "Porridge (2)", "Porridge (3)"].map(|name| json!({ "name": name }));
    expect(
        &home.json("import recipes --yes --json"),
        json!({ "changes": changes, "skipped": [{ "why": "~no recipe" }, { "place": "~taxes.pdf" }] }),
    );
}

#[test]
fn a_workbook_and_grocy_give_the_same_pantry_as_csv() {
    let clean = pantry_from(
        "p.csv",
        "name,quantity,unit,expires,low at\nRice,1.125,kg,2027-03-31,\nEggs,6,,,4\n",
        "",
    );
    let word =
        |at: &str, word: &str| format!(r#"<c r="{at}" t="inlineStr"><is><t>{word}</t></is></c>"#);
    let header = [
        ("B3", "Item"),
        ("C3", "Qty"),
        ("D3", "Unit"),
        ("E3", "Use by"),
        ("F3", "Min"),
    ]
    .map(|(at, name)| word(at, name))
    .concat();
    let rice = format!(
        r#"{}<c r="C4"><v>1.125</v></c>{}<c r="E4"><v>46477</v></c>"#,
        word("B4", "Rice"),
        word("D4", "kg")
    );
    let eggs = format!(
        r#"{}<c r="C5"><v>6</v></c><c r="F5"><v>4</v></c>"#,
        word("B5", "Eggs")
    );
    let sheet = format!(
        "<worksheet><sheetData><row>{}</row><row>{header}</row><row>{rice}</row><row>{eggs}</row></sheetData></worksheet>",
        word("A1", "Our pantry")
    );
    let relation = |kind, target| {
        format!(
            r#"<Relationships><Relationship Id="r1" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
        )
    };
    let workbook = zip(&[
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml").as_bytes()),
        ("xl/workbook.xml", br#"<workbook><sheets><sheet name="Pantry" sheetId="1" r:id="r1"/></sheets></workbook>"#),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml").as_bytes()),
        ("xl/worksheets/sheet1.xml", sheet.as_bytes()),
    ]);
    assert_eq!(pantry_from("p.xlsx", workbook, ""), clean);
    let stock = json!([
        { "product_id": "1", "amount": "1.125", "best_before_date": "2027-03-31", "product": { "name": "Rice", "qu_id_stock": "7", "min_stock_amount": "0" } },
        { "product_id": 2, "amount": 6, "best_before_date": "2999-12-31", "product": { "name": "Eggs", "qu_id_stock": 2, "min_stock_amount": 4 } },
    ]);
    let units = json!([{ "id": 7, "name": "Kilogram", "name_plural": null }, { "id": 2, "name": "Piece", "name_plural": "Pieces" }]);
    assert_eq!(
        pantry_from(
            "grocy.zip",
            zip(&[("stock.json", &bytes(stock)), ("units.json", &bytes(units))]),
            ""
        ),
        clean
    );
}

#[test]
fn exports_are_safe_in_a_spreadsheet_and_import_again() {
    let home = TestHome::demo();
    let other = TestHome::empty();
    home.stock(json!([{ "name": "=cmd()", "level": "low" }, { "name": "tea", "quantity": 0.125, "unit": "kg", "price": 4.5, "location": "@shelf", "pack": { "name": "tin", "quantity": 250, "unit": "g" } }]));
    home.write(
        "groceries_add",
        json!({ "lines": ["+1 plus", "some rice", "1.5 kg flour"] }),
    );
    for (kind, file) in [
        ("pantry", "pantry.csv"),
        ("groceries", "list.csv"),
        ("recipes", "recipes.json"),
    ] {
        let exported = home.ok(&format!("export --kind {kind}"));
        assert!(
            kind == "recipes"
                || exported
                    .split(['\n', ','])
                    .all(|cell| !cell.starts_with(['=', '+', '@'])),
            "{exported}"
        );
        other.file(file, &exported);
        other.ok(&format!("import {file} --yes"));
        assert_eq!(other.ok(&format!("export --kind {kind}")), exported);
    }
}

fn png(width: u32) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(width.into());
    let noise = image::RgbImage::from_fn(width, 200, |_, _| {
        image::Rgb([random.u8(..), random.u8(..), 0])
    });
    let mut bytes = Cursor::new(Vec::new());
    noise.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

#[test]
fn photos_come_with_an_export_survive_a_backup_and_are_shown_only_to_the_household() {
    use base64::Engine;
    let recipe =
        |name: &str| bytes(json!({ "name": name, "slug": name, "recipeIngredient": ["2 eggs"] }));
    let photo_data = base64::engine::general_purpose::STANDARD.encode(png(201));
    let paprika = json!({ "name": "Flan", "ingredients": "4 eggs", "directions": "Bake.", "photo_data": photo_data, "rating": 5 });
    let export = zip(&[
        ("recipes/omelette/images/original.png", &png(200)),
        ("recipes/omelette/omelette.json", &recipe("Omelette")),
        ("recipes/quiche/quiche.json", &recipe("Quiche")),
        ("recipes/quiche/images/original.png", &png(202)[..500]),
        ("Flan.paprikarecipe", &gzip(&bytes(paprika))),
    ]);
    let home = TestHome::empty();
    home.file("all.zip", export);
    let imported = home.json("import all.zip --yes --json");
    assert!(
        imported["warnings"]
            .to_string()
            .contains("Quiche comes without its photo"),
        "{imported}"
    );
    home.file("backup.json", home.ok("export").into_bytes());
    home.ok("import backup.json --yes");

    let browser = Browser::signed_in(&home);
    let page = browser.get("/recipes");
    page.says("★ 5");
    let photos = scraper::Selector::parse("img.dish").unwrap();
    let addresses: Vec<&str> = page
        .html
        .select(&photos)
        .map(|photo| photo.attr("src").unwrap())
        .collect();
    assert_eq!(addresses.len(), 2);
    assert_eq!(browser.get(addresses[0]).status, 200);
    assert!(
        Browser::new(&home)
            .get(addresses[0])
            .address
            .starts_with("/sign-in")
    );

    let read = http::rpc(
        "resources/read",
        json!({ "uri": "recipe://photo?name=flan" }),
    );
    let reply = home.post(home.token(), &read).json();
    let jpeg = base64::engine::general_purpose::STANDARD
        .decode(text(&reply["result"]["contents"][0]["blob"]));
    assert_eq!(
        image::load_from_memory(&jpeg.unwrap()).unwrap().width(),
        201
    );
}
