use crate::support::{browser::Browser, *};

fn rows(home: &TestHome) -> u64 {
    home.json("call audit_get")["total"].as_u64().unwrap()
}

fn paired(home: &TestHome, adult: &Browser, whose: &str) -> Browser {
    Browser::by_link(
        home,
        &adult
            .see_through(
                "/settings/access",
                &["\"pair\""],
                &[("label", "a phone"), ("whose", whose)],
            )
            .text("#secret"),
    )
}

#[test]
fn every_form_does_what_it_says_and_does_it_once() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    type Step<'a> = (&'a str, &'a [&'a str], &'a [(&'a str, &'a str)], &'a str);
    let steps: &[Step] = &[
        (
            "/shopping",
            &["list-add"],
            &[("things", "1,5 l milk,6 eggs")],
            "I added 1.5 l of milk and 6 eggs",
        ),
        (
            "/shopping",
            &["\"line\"", "eggs"],
            &[("op", "set"), ("quantity", "12")],
            "12 eggs",
        ),
        (
            "/shopping",
            &["\"tick\"", "eggs"],
            &[],
            "I checked off eggs",
        ),
        (
            "/shopping",
            &["put_away"],
            &[("op", "put_away")],
            "I put 12 eggs away",
        ),
        (
            "/shopping",
            &["\"line\"", "milk"],
            &[("op", "remove")],
            "I took milk off",
        ),
        (
            "/pantry",
            &["pantry-add"],
            &[
                ("name", "yogurt"),
                ("quantity", "½"),
                ("unit", "kg"),
                ("expires", "2027-03-10"),
            ],
            "Tomorrow",
        ),
        (
            "/pantry",
            &["\"pantry\"", "yogurt"],
            &[("op", "set"), ("level", "low")],
            "only a little yogurt",
        ),
        (
            "/pantry",
            &["\"pantry\"", "yogurt"],
            &[("op", "set"), ("quantity", "2")],
            "I noted 2 kg of yogurt",
        ),
        ("/pantry", &["pantry-buy"], &[], ""),
        (
            "/meals",
            &["meal-plan", "2027-03-12"],
            &[("title", "steak fajita bowls")],
            "I planned Steak fajita bowls on Friday",
        ),
        (
            "/meals",
            &["\"meal\"", "2027-03-12"],
            &[("op", "save"), ("to", "2027-03-13")],
            "I moved Steak fajita bowls to Saturday",
        ),
        (
            "/meals",
            &["\"meal\"", "2027-03-13"],
            &[("op", "save"), ("servings", "6")],
            "Serves 6",
        ),
        (
            "/kitchen",
            &["\"dinner\""],
            &[("cook", "Noor")],
            "to eat at 7 PM",
        ),
        (
            "/kitchen",
            &["\"step\""],
            &[("op", "start")],
            "I started “Heat the oven",
        ),
        (
            "/kitchen",
            &["\"longer\""],
            &[("op", "longer")],
            "another 5 minutes",
        ),
        (
            "/kitchen",
            &["step-time", "\"1.3\""],
            &[("minutes", "40")],
            "I set “Roast the chicken” to take 40 minutes",
        ),
        (
            "/kitchen",
            &["dinner-change"],
            &[("op", "change"), ("time", "19:30")],
            "I moved dinner to 7:30 PM",
        ),
        (
            "/kitchen",
            &["dinner-change"],
            &[("op", "end")],
            "No dinner is under way",
        ),
        (
            "/devices",
            &["porch light", "brightness"],
            &[("brightness", "40")],
            "The simulated porch light is on at 40%",
        ),
        (
            "/devices",
            &["\"unlock\""],
            &[],
            "The simulated front door is unlocked",
        ),
        (
            "/devices",
            &["\"save\""],
            &[("name", "away"), ("set:front door", "lock")],
            "I saved the routine away",
        ),
        (
            "/devices",
            &["routine-run", "away"],
            &[],
            "The simulated front door is locked",
        ),
        (
            "/memory",
            &["\"remember\""],
            &[("text", "The <b>stopcock</b> is blue")],
            "I noted “The <b>stopcock</b> is blue”",
        ),
        ("/memory", &["\"forget\"", "stopcock"], &[], "I forgot"),
        (
            "/orders",
            &["Add price"],
            &[("name", "figs"), ("each", "2.50")],
            "I priced figs at $2.50",
        ),
        (
            "/energy",
            &["out of peak"],
            &[],
            "The draw fell by 9.6 kilowatts",
        ),
        ("/energy", &["\"schedule\""], &[], "to start today at 9 PM"),
        (
            "/energy",
            &["\"tariff\""],
            &[
                ("rate", "0.3"),
                ("rate-1", "0.1"),
                ("from-1", "23:00"),
                ("to-1", "05:00"),
            ],
            "11 PM to 12 AM",
        ),
        (
            "/settings/home-assistant",
            &["coffee_plug", "guard"],
            &[("op", "save"), ("guard", "true")],
            "I updated coffee plug",
        ),
        ("/", &["cooked"], &[], "as cooked"),
        (
            "/recipe/edit",
            &["ingredients"],
            &[
                ("name", "Toast"),
                ("servings", "1"),
                ("ingredients", "2 slices bread\r\nbutter"),
            ],
            "I saved Toast",
        ),
        (
            "/recipe/edit?name=toast",
            &["ingredients"],
            &[("op", "save"), ("steps", "Toast it.\r\n\r\nButter it.")],
            "Butter it.",
        ),
        (
            "/import",
            &["import-text"],
            &[("text", "Boil @rice{200%g}."), ("name", "Rice")],
            "I saved Rice",
        ),
        (
            "/chores",
            &["\"add\""],
            &[
                ("name", "mop"),
                ("repeat", "weekly"),
                ("who", "Sam"),
                ("who", "Leo"),
            ],
            "I added the chore mop",
        ),
        (
            "/chores",
            &["\"chore\"", "mop"],
            &[("op", "rotate")],
            "I passed mop to Leo",
        ),
        (
            "/chores",
            &["chore-by", "mop"],
            &[("by", "Noor")],
            "as done by Noor",
        ),
        (
            "/reminders",
            &["\"add\""],
            &[("text", "bins"), ("time", "19:00"), ("repeat", "daily")],
            "bins today at 7 PM",
        ),
        ("/reminders", &["bins", "\"done\""], &[], "Tomorrow at 7 PM"),
        (
            "/reminders",
            &["bins", "\"edit\""],
            &[("op", "edit"), ("time", "20:00")],
            "bins today at 8 PM",
        ),
        (
            "/bills",
            &["\"add\""],
            &[("name", "Gas"), ("amount", "$30"), ("due", "2027-03-11")],
            "I added the bill Gas of $30",
        ),
        (
            "/bills",
            &["Gas", "\"pay\""],
            &[],
            "The next is due on April 11",
        ),
        (
            "/budget",
            &["\"expense\""],
            &[
                ("amount", "12,50"),
                ("category", "fun"),
                ("payer", "Sam"),
                ("split", "Noor"),
            ],
            "$12.50",
        ),
        (
            "/budget",
            &["\"limit\""],
            &[("category", "fun"), ("amount", "10")],
            "Over",
        ),
        ("/budget", &["\"settle\""], &[], "Everyone is even"),
        (
            "/budget",
            &["expense-change", "fun"],
            &[("op", "remove")],
            "I removed the expense",
        ),
        (
            "/settings",
            &["timezone"],
            &[("cap", "60")],
            "I set the spend cap to $60.",
        ),
        (
            "/settings",
            &["timezone"],
            &[("cap", "")],
            "I set the spend cap to none.",
        ),
        (
            "/settings/people",
            &["\"member\"", "Maya"],
            &[("op", "edit"), ("allergies", "eggs, sesame")],
            "Allergic to sesame",
        ),
        (
            "/settings/people",
            &["\"pin\"", "Noor"],
            &[("op", "set"), ("pin", "4321")],
            "Change PIN",
        ),
        (
            "/settings/policies",
            &["\"gate\""],
            &[("tool", "groceries_add"), ("gate", "person")],
            "Needs a person",
        ),
        (
            "/settings/access",
            &["\"token\""],
            &[("label", "the speaker")],
            "stw.",
        ),
        (
            "/settings/access",
            &["\"revoke\"", "the speaker"],
            &[],
            "I revoked the access of the speaker",
        ),
        (
            "/device",
            &["\"say\""],
            &[("sentence", "We're out of rice")],
            "I would note no rice",
        ),
    ];
    for (address, holding, typed, said) in steps {
        let before = rows(&home);
        let mut posted = browser.get(address).form(holding, typed);
        let mut page = browser.post(address, &posted);
        if !page.text("#review").is_empty() {
            assert_eq!(rows(&home), before, "{holding:?}");
            posted = page.form(&["id=\"review\""], &[]);
            page = browser.post(address, &posted);
        }
        assert_eq!(page.says(said).status, 200, "{holding:?}");
        let once = rows(&home);
        assert_eq!(
            (browser.post(address, &posted).status, rows(&home)),
            (200, once),
            "{holding:?} twice"
        );
        assert!(
            once - before == 1,
            "{holding:?} wrote {} rows",
            once - before
        );
    }
}

#[test]
fn a_refused_form_keeps_what_was_typed_and_marks_its_field() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let before = home.ok("export");
    type Step<'a> = (&'a str, &'a str, &'a [(&'a str, &'a str)], &'a str);
    let steps: &[Step] = &[
        (
            "/pantry",
            "pantry-add",
            &[("name", "tea"), ("quantity", "lots")],
            "quantity",
        ),
        (
            "/pantry",
            "pantry-add",
            &[
                ("name", "tea"),
                ("quantity", "2"),
                ("expires", "2027-02-30"),
            ],
            "expires",
        ),
        (
            "/pantry",
            "pantry-add",
            &[("name", "tea"), ("quantity", "2000000")],
            "quantity",
        ),
        ("/pantry", "pantry-add", &[("name", "te\u{202E}a")], "name"),
        (
            "/bills",
            "\"add\"",
            &[("name", "water"), ("amount", "5"), ("due", "2027-04-01")],
            "name",
        ),
        (
            "/bills",
            "\"add\"",
            &[("name", "Gas"), ("amount", "5.123"), ("due", "2027-04-01")],
            "amount",
        ),
        (
            "/settings",
            "timezone",
            &[("name", "Ours"), ("timezone", "Mars/Olympus")],
            "timezone",
        ),
        (
            "/reminders",
            "\"add\"",
            &[("text", "bins"), ("time", "08:00")],
            "time",
        ),
        (
            "/import",
            "import-link",
            &[("url", "https://recipes.example/soup")],
            "url",
        ),
        (
            "/import",
            "import-text",
            &[("text", "Nothing to cook here")],
            "text",
        ),
    ];
    for (address, form, typed, field) in steps {
        let page = browser.submit(&browser.get(address), &[form], typed);
        let marked = scraper::Selector::parse("[aria-invalid]").unwrap();
        assert_eq!(
            page.html
                .select(&marked)
                .next()
                .and_then(|input| input.attr("name")),
            Some(*field),
            "{}",
            page.text(".problem")
        );
        let kept = page.form(&["aria-invalid"], &[]);
        assert!(
            page.status >= 400
                && typed
                    .iter()
                    .all(|(name, value)| kept.contains(&(name.to_string(), value.to_string()))),
            "{kept:?}"
        );
    }
    assert_eq!(home.ok("export"), before);
}

#[test]
fn forged_and_cross_site_posts_change_nothing() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let other = Browser::signed_in(&home);
    let before = home.ok("export");
    let genuine = browser
        .get("/shopping")
        .form(&["list-add"], &[("things", "caviar")]);
    let without_proof = genuine
        .iter()
        .filter(|(name, _)| name != "once")
        .cloned()
        .collect();
    let from = |header, value| {
        browser
            .send(
                "/shopping",
                browser.posting("/shopping", &genuine).header(header, value),
            )
            .status
    };
    let statuses = [
        browser.post("/shopping", &without_proof).status,
        other.post("/shopping", &genuine).status,
        from("origin", "https://elsewhere.example"),
        from("origin", "http://127.0.0.1:1"),
        from("origin", "null"),
        from("sec-fetch-site", "same-site"),
    ];
    assert_eq!(statuses, [403; 6]);
    assert!(
        Browser::new(&home)
            .post("/shopping", &genuine)
            .address
            .starts_with("/sign-in")
    );
    assert_eq!(
        home.post(
            &browser.cookies.borrow()["steward_session"],
            &http::rpc("tools/list", json!({}))
        )
        .status,
        401
    );
    assert_eq!(home.ok("export"), before);
    browser.post("/shopping", &genuine).says("I added caviar");
}

#[test]
fn a_link_signs_in_one_browser_and_a_session_ends() {
    let mut home = TestHome::demo();
    let link = home.ok("sign-in").replace("http://127.0.0.1:8787", "");
    let late = home.ok("sign-in").replace("http://127.0.0.1:8787", "");
    let mut first = Browser::new(&home);
    let second = Browser::new(&home);
    let clicked = first.get(&link).form(&["link"], &[]);
    let seen_too = second.get(&link);
    first.post("/welcome", &clicked).says("Good evening");
    first.post("/welcome", &clicked).says("Good evening");
    second
        .submit(&seen_too, &["link"], &[])
        .says("has been used");
    assert_eq!(rows(&home), 2);

    let choosing = first
        .see_through("/settings/people", &["\"password\"", "Noor"], &[])
        .text("#secret");
    let password = [
        ("password", "plums in the icebox"),
        ("again", "plums in the icebox"),
    ];
    second
        .submit(
            &second.get(choosing.strip_prefix(home.origin()).unwrap()),
            &["link"],
            &password,
        )
        .says("is saved");
    let signing_in = [
        ("name", "noor"),
        password[0],
        ("next", "//elsewhere.example"),
    ];
    second
        .submit(&second.get("/bills"), &["visit"], &signing_in)
        .says("Good evening, Noor");
    let leaving = second.cookies.borrow().clone();
    second
        .post("/sign-out", &second.get("/more").form(&["/sign-out"], &[]))
        .says("Sign in");
    second.cookies.replace(leaving);
    assert_eq!(second.get("/").address, "/sign-in");
    assert_eq!(
        second
            .submit(&second.get("/bills"), &["visit"], &signing_in[..2])
            .address,
        "/bills"
    );
    home.edit(
        "members_update",
        json!([{ "op": "edit", "name": "Noor", "role": "child" }]),
    );
    assert_eq!(second.get("/").address, "/sign-in");

    for (now, lands_on) in [
        ("2027-04-08T17:00:00-07:00", "/"),
        ("2027-04-09T17:00:00-07:00", "/sign-in"),
    ] {
        home.at(now);
        first.origin = home.origin().into();
        assert_eq!(first.get("/").address, lands_on);
    }
    first.get(&late).says("has expired");
}

#[test]
fn a_paired_device_ticks_and_nothing_more() {
    let home = TestHome::demo();
    let adult = Browser::signed_in(&home);
    let phone = paired(&home, &adult, "Leo");
    let action = home.call("groceries_update", json!({ "edits": [{ "op": "clear" }] }));
    let before = home.ok("export");
    let as_form = |fields: &[(&str, &str)]| {
        phone
            .submit(&phone.get("/shopping"), &["\"tick\""], fields)
            .status
    };
    assert_eq!(
        as_form(&[
            ("form", "decide"),
            ("op", "approve"),
            ("action", text(&action["actionId"]))
        ]),
        403
    );
    assert_eq!(as_form(&[("form", "list-add"), ("things", "sweets")]), 403);
    assert_eq!(as_form(&[("form", "token"), ("label", "mine")]), 403);
    assert_eq!(
        ["/export", "/budget", "/device", "/settings/access"]
            .map(|address| phone.get(address).status),
        [403; 4]
    );
    assert!(!phone.get("/").text("main").contains("Internet"));
    assert_eq!(home.ok("export"), before);
    phone
        .see_through("/chores", &["chore-done", "dog"], &[])
        .says("as done by Leo");
    home.write(
        "policy_set",
        json!({ "tool": "groceries_update", "gate": "person", "for_member": "Leo" }),
    );
    phone
        .see_through("/shopping", &["\"tick\""], &[])
        .says("A person has to approve that");
    adult.get("/approvals").says("through a phone");
}

#[test]
fn a_button_on_an_old_page_never_acts_on_something_else() {
    let mut home = TestHome::demo();
    let mut browser = Browser::signed_in(&home);
    let chores = browser.get("/chores");
    let list = browser.get("/shopping");
    let check = browser.get("/meals/check?days=1");
    home.write("chore_log", json!({ "chore": "dog bowl" }));
    assert_eq!(
        browser
            .submit(&chores, &["chore-done", "dog bowl"], &[])
            .says("Things have changed")
            .status,
        409
    );
    home.edit("groceries_update", json!([{ "op": "clear" }]));
    home.write(
        "groceries_add",
        json!({ "name": "blueberries muffins", "unit": "pack" }),
    );
    browser
        .submit(&list, &["\"tick\""], &[])
        .says("no longer there");
    expect(
        &home.call("groceries_get", json!({})),
        json!({ "items": [{ "checked": false }] }),
    );
    home.at("2027-03-09T17:11:00-08:00");
    browser.origin = home.origin().into();
    let again = browser.submit(&check, &["\"restock\""], &[]);
    assert_eq!(home.list().len(), 1);
    browser
        .submit(&again, &["id=\"review\""], &[])
        .says("I added 4 chicken thighs");
}

#[test]
fn nothing_that_a_member_or_a_session_held_outlives_them() {
    let home = TestHome::demo();
    let owner = Browser::signed_in(&home);
    let revoked = Browser::signed_in(&home);
    let sam = Browser::new(&home);
    let link = |maker: &Browser| {
        maker
            .see_through("/settings/people", &["\"password\"", "Sam"], &[])
            .text("#secret")
            .replace(home.origin(), "")
    };
    let kept = link(&revoked);
    let password = [
        ("password", "plums in the icebox"),
        ("again", "plums in the icebox"),
        ("name", "Sam"),
    ];
    owner.see_through("/settings/access", &["\"revoke\"", "value=\"2\""], &[]);
    revoked.get(&kept).says("has been used or has expired");
    sam.submit(&sam.get(&link(&owner)), &["link"], &password);
    sam.submit(&sam.get("/"), &["visit"], &password)
        .says("Good evening, Sam");
    let phone = paired(&home, &owner, "Leo");
    home.edit(
        "members_update",
        json!([{ "op": "remove", "name": "Sam" }, { "op": "remove", "name": "Leo" }]),
    );
    home.edit(
        "members_update",
        json!([{ "op": "add", "name": "Sam", "role": "adult" }, { "op": "add", "name": "Leo", "role": "child" }]),
    );
    assert_eq!(
        [sam.get("/").address, phone.get("/").address],
        ["/sign-in", "/sign-in?ended=pairing"]
    );
    sam.submit(&sam.get("/"), &["visit"], &password)
        .says("do not match");
}

#[test]
fn an_edit_touches_only_the_entry_and_the_fields_that_it_is_about() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let pills = |who| json!({ "op": "add", "text": "pills", "at": "2027-01-31T08:00", "repeat": "monthly", "for_member": who });
    home.edit("reminders_update", json!([pills("Noor"), pills("Sam")]));
    browser
        .see_through(
            "/reminders",
            &["pills", "|sam", "\"edit\""],
            &[("op", "edit"), ("time", "09:00")],
        )
        .says("pills for Sam on March 31 at 9 AM");
    let lunch = |who| json!({ "op": "add", "amount": 10, "category": "lunch", "paid_by": who });
    home.edit("expenses_update", json!([lunch("Noor"), lunch("Sam")]));
    browser
        .see_through("/budget", &["expense-change", "lunch"], &[("op", "remove")])
        .says("I removed the expense");
    browser
        .see_through(
            "/pantry",
            &["\"pantry\"", "coffee"],
            &[("op", "set"), ("quantity", "1"), ("unit", "kg")],
        )
        .says("1 kg, low at 0.2 kg");
    browser
        .see_through("/pantry", &["pantry-add"], &[("name", "eggs")])
        .says("12, low at 6");
    browser.see_through(
        "/pantry",
        &["\"pantry\"", "eggs"],
        &[("op", "set"), ("low", "")],
    );
    expect(
        &home.call("pantry_query", json!({ "item": "eggs" })),
        json!({ "item": { "quantity": 12, "lowAt": null } }),
    );
    let editing = browser.get("/recipe/edit?name=fajita");
    home.edit(
        "recipes_update",
        json!([{ "op": "save", "name": "Steak fajita bowls", "steps": ["Order in."] }]),
    );
    let stale = browser.submit(
        &editing,
        &["ingredients"],
        &[("op", "save"), ("minutes", "5")],
    );
    browser
        .submit(&stale, &["id=\"review\""], &[])
        .says("Order in.")
        .says("5 min");
}

#[test]
fn a_waiting_order_shows_the_cap_that_it_has_come_to_pass() {
    let home = TestHome::demo();
    home.write("settings_update", json!({ "spend_cap": 20 }));
    let order = |name| json!({ "items": [{ "name": name, "quantity": 3 }] });
    home.call("order_place", order("apple juice"));
    let browser = Browser::signed_in(&home);
    let before = browser.get("/approvals");
    home.write("order_place", order("popcorn"));

    let approve = [("op", "approve")];
    browser
        .submit(&before, &["approve"], &approve)
        .says("Things have changed")
        .says("cap");
    let after = browser.get("/approvals");
    after.says("Needs a person").says("cap");
    browser
        .submit(&after, &["approve"], &approve)
        .says("Nothing is waiting");
}

#[test]
fn a_week_is_proposed_one_night_is_swapped_and_the_rest_lead_to_the_list() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let dishes = |page: &crate::support::browser::Page| {
        let fields = page.form(&["\"week\""], &[]).into_iter();
        let recipes = fields.filter(|(name, _)| name.starts_with("recipe-"));
        recipes.map(|(_, recipe)| recipe).collect::<Vec<_>>()
    };
    let page = browser.get("/meals/propose");
    let swap = scraper::Selector::parse("#swap-2027-03-12").unwrap();
    let swapped = browser.get(
        page.html
            .select(&swap)
            .next()
            .unwrap()
            .attr("href")
            .unwrap(),
    );
    let (before, after) = (dishes(&page), dishes(&swapped));
    assert_eq!((before.len(), &before[1..]), (4, &after[1..]));
    assert_ne!(before[0], after[0]);

    let list = browser.submit(&swapped, &["\"week\""], &[]);
    assert!(list.address.starts_with("/meals/check"), "{}", list.address);
    assert_eq!(
        home.call("mealplan_get", json!({}))["plan"][3]["meal"],
        after[0]
    );
}

#[test]
fn a_shared_link_is_ready_to_fetch_and_a_cooked_meal_outlasts_its_recipe() {
    let home = TestHome::demo();
    let browser = Browser::signed_in(&home);
    let shared = browser.get("/import?text=Look+at+this+https%3A%2F%2Frecipes.example%2Fsoup");
    let fields = shared.form(&["import-link"], &[]);
    assert!(
        fields
            .iter()
            .any(|(name, value)| name == "url" && value == "https://recipes.example/soup")
    );

    home.edit(
        "mealplan_update",
        json!([{ "op": "cooked", "date": "today" }]),
    );
    home.edit(
        "recipes_update",
        json!([{ "op": "remove", "name": "herb chicken" }]),
    );
    let link = scraper::Selector::parse(".hero h2 a").unwrap();
    let today = browser.get("/");
    browser
        .get(
            today
                .html
                .select(&link)
                .next()
                .unwrap()
                .attr("href")
                .unwrap(),
        )
        .says("as it was cooked")
        .says("8 chicken thighs");
}

#[test]
fn a_page_that_the_household_does_not_use_waits_under_more() {
    let home = TestHome::empty();
    let browser = Browser::signed_in(&home);
    assert!(!browser.get("/shopping").text("nav").contains("Bills"));
    browser.get("/more").says("Not in use yetOrdersBills");
    home.edit(
        "bills_update",
        json!([{ "op": "add", "name": "rent", "amount": 900, "due": "tomorrow" }]),
    );
    assert!(browser.get("/shopping").text("nav").contains("Bills"));
}
