//! The demo household after a year of real life: titles from food blogs, amounts that meals have
//! left, and too much of everything.

use super::*;

pub const RECIPES: [(&str, &str); 7] = [
    (
        "How to make Pulled Pork",
        "3.3 lb pork shoulder|2 onions|1 tbsp smoked paprika|1/3 cup cider vinegar|8 burger buns",
    ),
    (
        "The Best Easy Beef Stew Recipe (Slow Cooker or Oven!)",
        "2 tbsp flour|1 tsp dried oregano|900 g stewing beef|4 carrots|2 parsnips|3 potatoes",
    ),
    (
        "Sheet Pan Chicken Drumsticks with Crispy Potatoes and Lemony Green Beans",
        "1 tsp turmeric|10 chicken drumsticks|1 lb green beans|2 lemons|50 g butter",
    ),
    (
        "Creamy Mushroom Orzo - A Weeknight Favourite | Jo's Little Kitchen",
        "300 g orzo|250 g mushrooms|150 ml heavy cream|1 leek|40 g parmesan",
    ),
    (
        "My Favorite Miso Salmon with Sesame Cucumbers and Sticky Rice",
        "4 salmon fillets|2 tbsp miso|1 cucumber|1 tbsp sesame oil|1 tsp zorblax seasoning",
    ),
    (
        "Quick and Easy Red Lentil Dal {Vegan, Freezer Friendly}",
        "1 cup red lentils|1 can coconut milk|2 tsp garam masala|200 g spinach|3 tomatoes",
    ),
    (
        "Homemade Lamb Meatballs in a Rich Tomato and Roasted Pepper Sauce",
        "500 g ground lamb|1 jar passata|1 eggplant|1 zucchini|100 g feta|1 tsp cinnamon",
    ),
];

const ERRANDS: [&str; 7] = [
    "clean out the gutters on the garage",
    "vacuum the upstairs bedrooms and the landing",
    "change the filter in the furnace",
    "scrub the downstairs bathroom",
    "mow the front and the back lawn",
    "book the car in for its yearly service",
    "send the permission slip and twelve dollars to school",
];

const BILLS: [&str; 7] = [
    "Valley Gas and Electric",
    "Mortgage on the house",
    "Insurance for the old blue car",
    "Cello lessons with Mrs. Alvarez",
    "Mobile phones",
    "Family dental plan",
    "Trash and garden waste",
];

const LAST_WEEKDAY: &str = "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1";

/// One edit for each name, given a day of March from `first_day` on.
fn each<T>(
    names: impl IntoIterator<Item = T>,
    first_day: u8,
    edit: impl Fn(T, String) -> Value,
) -> Value {
    let days = (first_day..).map(|day| format!("2027-03-{day:02}"));
    let edits = names.into_iter().zip(days);
    json!({ "edits": edits.map(|(name, day)| edit(name, day)).collect::<Value>() })
}

fn food() -> Vec<(&'static str, Value)> {
    let stock = [
        ("milk", 2.0, "each"),
        ("milk", 0.868, "gallon"),
        ("shallots", 0.399, "bag"),
        ("bread", 2.0, "each"),
        ("flour", 1234.567, "g"),
        ("butter", 6.167, "tbsp"),
        ("cheddar", 7.31, "oz"),
        ("lemons", 2.37, "each"),
    ];
    let recipes = each(RECIPES, 1, |(name, lines), _| {
        let lines: Vec<&str> = lines.split('|').collect();
        json!({ "op": "save", "name": name, "servings": 3, "ingredients": lines })
    });
    let week = each(
        RECIPES,
        13,
        |(name, _), day| json!({ "op": "set", "date": day, "recipe": name, "servings": 5 }),
    );
    let pantry = each(
        stock,
        10,
        |(name, quantity, unit), day| json!({ "op": "add", "name": name, "quantity": quantity, "unit": unit, "expires": day }),
    );
    let list = "2 bread|3 dish soap|toilet paper|6 apples|2 yogurt|1.37 kg turnips|batteries|\
        birthday candles|2 orange juice|celery|radishes|oats";
    vec![
        ("recipes_update", recipes),
        ("mealplan_update", week),
        ("pantry_update", pantry),
        (
            "groceries_add",
            json!({ "lines": list.split('|').collect::<Vec<_>>() }),
        ),
    ]
}

fn family() -> Vec<(&'static str, Value)> {
    let gran = json!({ "op": "add", "name": "Grandma Josephine", "role": "adult", "allergies": ["sesame"] });
    let bills = each(
        BILLS,
        5,
        |name, day| json!({ "op": "add", "name": name, "amount": 123.45, "due": day, "repeat": "monthly" }),
    );
    let payments = each(
        BILLS.iter().skip(3),
        1,
        |name, _| json!({ "op": "pay", "name": name }),
    );
    let expenses = each(
        BILLS,
        1,
        |name, day| json!({ "op": "add", "amount": 77.31, "category": "home", "note": name, "date": day, "paid_by": "Sam", "split": ["Sam", "Noor", "Grandma Josephine"] }),
    );
    let chores = each(
        ERRANDS,
        4,
        |name, day| json!({ "op": "add", "name": name, "due": day, "repeat": "weekly", "assignees": ["Grandma Josephine"] }),
    );
    let reminders = each(ERRANDS, 10, |name, day| {
        let repeat = if name.contains("car") {
            LAST_WEEKDAY
        } else {
            "daily"
        };
        json!({ "op": "add", "text": name, "at": format!("{day} 18:30"), "repeat": repeat, "for_member": "Sam" })
    });
    let events = each(
        BILLS,
        1,
        |name, _| json!({ "op": "add", "title": format!("Meeting about {name}"), "start": "tomorrow 15:00" }),
    );
    let memories = each(
        ERRANDS,
        1,
        |name, _| json!({ "op": "remember", "text": format!("What you need to {name} is in the second drawer of the blue cabinet, behind the paint") }),
    );
    vec![
        ("members_update", json!({ "edits": [gran] })),
        ("bills_update", bills),
        ("bills_update", payments),
        ("expenses_update", expenses),
        ("chores_update", chores),
        ("reminders_update", reminders),
        ("events_update", events),
        ("memory_update", memories),
    ]
}

fn routines() -> (&'static str, Value) {
    let step = |tool: &str, arguments: Value| json!({ "tool": tool, "arguments": arguments });
    let reset = [
        step(
            "device_set",
            json!({ "device": "porch light", "state": { "on": true } }),
        ),
        step("groceries_add", json!({ "lines": ["jam", "honey"] })),
        step("restock_for_meals", json!({ "days": 14 })),
        step("chore_log", json!({ "chore": "lawn" })),
        step(
            "device_set",
            json!({ "device": "front door", "state": { "locked": false } }),
        ),
    ];
    let news = [
        "brief_get",
        "bills_get",
        "chores_get",
        "events_get",
        "mealplan_get",
    ]
    .map(|tool| step(tool, json!({})));
    let edits = json!([
        { "op": "save", "name": "Sunday reset", "steps": reset },
        { "op": "save", "name": "Catch up", "steps": news },
    ]);
    ("routines_update", json!({ "edits": edits }))
}

/// The writes that make the demo household messy. Each is itself a large one.
pub fn writes() -> Vec<(&'static str, Value)> {
    [food(), family(), vec![routines()]].concat()
}

impl TestHome {
    pub fn messy() -> Self {
        let home = Self::demo();
        for (tool, arguments) in writes() {
            home.write(tool, arguments);
        }
        home
    }
}
