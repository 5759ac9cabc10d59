use std::collections::BTreeMap;

use crate::support::{
    http::{CLIENT, Reply, rpc, send, tool_call},
    table::Table,
    *,
};

const BACK: &str = "https://alexa.example/api/skill/link/M2AAAA";
const PASSWORD: &str = "plums in the icebox";
/// The example in RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const ALLOW: [(&str, &str); 9] = [
    ("decision", "allow"),
    ("toolset", "dinner"),
    ("toolset", "house"),
    ("toolset", "outside"),
    ("toolset", "money"),
    ("scope", "full"),
    ("toolset", "food"),
    ("toolset", "family"),
    ("trusted", "no"),
];

/// A household behind a public address, with an adult who has a password and a configured client.
struct Linking {
    home: TestHome,
    id: String,
    secret: String,
}

/// A browser partway through linking.
struct Visit {
    cookie: String,
    page: Reply,
}

fn query_of(reply: &Reply) -> BTreeMap<String, String> {
    let location = reply
        .header("location")
        .unwrap_or_else(|| panic!("no redirect: {reply:?}"));
    assert!(location.starts_with(BACK), "{location}");
    url::Url::parse(location)
        .unwrap()
        .query_pairs()
        .into_owned()
        .collect()
}

fn with<'a>(
    usual: &[(&'a str, &'a str)],
    changes: &[(&'a str, &'a str)],
) -> BTreeMap<&'a str, &'a str> {
    usual.iter().chain(changes).copied().collect()
}

fn set_password(home: &TestHome, link: &str, password: &str) -> Reply {
    let link = link.split("link=").nth(1).unwrap();
    send(CLIENT.post(format!("{}/password", home.origin())).form(&[
        ("link", link),
        ("password", password),
        ("again", password),
    ]))
}

impl Linking {
    const RESOURCE: &str = "https://home.example/mcp";

    fn new(mut home: TestHome) -> Self {
        home.env
            .insert("STEWARD_PUBLIC_URL".into(), "https://home.example".into());
        assert_eq!(
            set_password(&home, &home.ok("password noor"), PASSWORD).status,
            200
        );
        let client = home.json(&format!(
            "client add Alexa+ --redirect-uri https://other.example/link --redirect-uri {BACK}"
        ));
        Self {
            id: text(&client["client_id"]).into(),
            secret: text(&client["client_secret"]).into(),
            home,
        }
    }

    /// With a client that has registered itself and has no secret, as desktop hosts do.
    fn without_secret(home: TestHome) -> Self {
        let mut linking = Self::new(home);
        let metadata = json!({ "redirect_uris": [BACK], "token_endpoint_auth_method": "none" });
        let address = format!("{}/oauth/register", linking.home.origin());
        let client = send(CLIENT.post(address).json(&metadata)).json();
        linking.id = text(&client["client_id"]).into();
        linking.secret.clear();
        linking
    }

    fn get(&self, path: &str) -> Reply {
        send(CLIENT.get(format!("{}{path}", self.home.origin())))
    }

    fn authorize(&self, changes: &[(&str, &str)]) -> Visit {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", BACK),
            ("state", "a b&c"),
            ("resource", Self::RESOURCE),
        ];
        let pkce = [
            ("scope", "openid mcp:tools mcp:resources"),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        let page = self.get(&format!(
            "/oauth/authorize?{}",
            serde_urlencoded::to_string(with(&[&usual[..], &pkce].concat(), changes)).unwrap()
        ));
        Visit {
            cookie: page
                .header("set-cookie")
                .unwrap_or_default()
                .split(';')
                .next()
                .unwrap()
                .into(),
            page,
        }
    }

    fn submit(&self, visit: &Visit, path: &str, fields: &[(&str, &str)]) -> Visit {
        let flow = visit
            .page
            .body
            .split("name=\"flow\" value=\"")
            .nth(1)
            .unwrap()
            .split('"')
            .next()
            .unwrap();
        let request = CLIENT
            .post(format!("{}/oauth/{path}", self.home.origin()))
            .header("cookie", &visit.cookie)
            .header("origin", "https://home.example");
        Visit {
            cookie: visit.cookie.clone(),
            page: send(request.form(&[fields, &[("flow", flow)]].concat())),
        }
    }

    fn sign_in(&self, password: &str) -> Visit {
        self.submit(
            &self.authorize(&[]),
            "sign-in",
            &[("name", "Noor"), ("password", password)],
        )
    }

    fn code(&self, consent: &[(&str, &str)]) -> String {
        query_of(
            &self
                .submit(&self.sign_in(PASSWORD), "consent", consent)
                .page,
        )["code"]
            .clone()
    }

    fn post(&self, path: &str, form: &BTreeMap<&str, &str>) -> Reply {
        send(
            CLIENT
                .post(format!("{}/oauth/{path}", self.home.origin()))
                .basic_auth(&self.id, Some(&self.secret))
                .form(form),
        )
    }

    fn redeem(&self, code: &str, changes: &[(&str, &str)]) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", VERIFIER),
            ("redirect_uri", BACK),
            ("resource", Self::RESOURCE),
        ];
        self.post("token", &with(&usual, changes))
    }

    fn link(&self) -> Value {
        self.redeem(&self.code(&ALLOW), &[]).json()
    }

    fn refresh(&self, tokens: &Value) -> Value {
        self.post(
            "token",
            &with(
                &[
                    ("grant_type", "refresh_token"),
                    ("refresh_token", text(&tokens["refresh_token"])),
                ],
                &[],
            ),
        )
        .json()
    }

    fn works(&self, tokens: &Value) -> bool {
        self.home
            .post(
                text(&tokens["access_token"]),
                &tool_call("health", json!({})),
            )
            .status
            == 200
    }
}

#[track_caller]
fn refused(reply: Reply, status: u16, error: &str) {
    assert_eq!(reply.status, status, "{reply:?}");
    expect(
        &reply.json(),
        json!({ "error": error, "access_token": null }),
    );
}

#[test]
fn alexa_goes_from_a_service_token_through_linking_to_a_committed_restock() {
    let alexa = Linking::new(Table::start().demo());
    for path in [
        "/.well-known/oauth-protected-resource",
        "/.well-known/oauth-protected-resource/mcp",
    ] {
        expect(
            &alexa.get(path).json(),
            json!({ "resource": Linking::RESOURCE, "scopes_supported": ["mcp:tools", "mcp:resources"] }),
        );
    }
    let server =
        json!({ "issuer": "https://home.example", "code_challenge_methods_supported": ["S256"] });
    expect(
        &alexa.get("/.well-known/oauth-authorization-server").json(),
        server,
    );

    let service = alexa.post(
        "token",
        &with(
            &[
                ("grant_type", "client_credentials"),
                ("scope", "mcp:service"),
                ("resource", Linking::RESOURCE),
            ],
            &[],
        ),
    );
    assert_eq!(service.header("cache-control"), Some("no-store"));
    let service = service.json();
    expect(
        &service,
        json!({ "token_type": "Bearer", "expires_in": 3600, "scope": "mcp:service", "refresh_token": null }),
    );
    let as_service = |body: &Value| alexa.home.post(text(&service["access_token"]), body);
    let hello = json!({ "protocolVersion": "2025-03-26", "capabilities": { "roots": { "listChanged": true } }, "clientInfo": { "name": "Alexa+", "version": "1" } });
    let greeted = as_service(
        &json!({ "jsonrpc": "2.0", "id": "req-1", "method": "initialize", "params": hello }),
    )
    .json();
    expect(
        &greeted,
        json!({ "id": "req-1", "result": { "protocolVersion": "2025-03-26" } }),
    );
    assert_eq!(
        as_service(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).status,
        202
    );
    assert!(
        as_service(&rpc("tools/list", json!({})))
            .body
            .contains("restock_for_meals")
    );
    for body in [
        tool_call("health", json!({})),
        json!([rpc("ping", json!({})), tool_call("health", json!({}))]),
    ] {
        let unlinked = as_service(&body);
        assert_eq!(
            (unlinked.status, unlinked.header("www-authenticate")),
            (401, None)
        );
    }

    let consent = alexa.sign_in(PASSWORD);
    assert!(
        [
            "Connect Alexa+?",
            "mcp:tools",
            "Pantry, recipes",
            "value=\"no\" checked"
        ]
        .iter()
        .all(|part| consent.page.body.contains(part))
    );
    let back = query_of(&alexa.submit(&consent, "consent", &ALLOW).page);
    assert_eq!(
        (back["state"].as_str(), back["iss"].as_str()),
        ("a b&c", "https://home.example")
    );
    let tokens = alexa.refresh(&alexa.redeem(&back["code"], &[]).json());
    expect(
        &tokens,
        json!({ "scope": "mcp:tools mcp:resources", "expires_in": 3600 }),
    );
    let call = |arguments| {
        alexa.home.call_as(
            text(&tokens["access_token"]),
            "restock_for_meals",
            arguments,
        )
    };
    expect(
        &call(json!({ "expected_token": call(json!({ "dry_run": true }))["previewToken"] })),
        json!({ "writeApplied": true }),
    );
    assert_eq!(alexa.home.list().len(), 7);
    assert!(
        alexa
            .home
            .ok("link list")
            .contains("Alexa+: full, linked by Noor")
    );
}

#[test]
fn a_later_revision_is_told_where_to_find_the_authorization_server() {
    let home = TestHome::demo();
    let reply = home.post("nonsense", &crate::endpoint::initialize("2025-11-25"));
    let metadata = format!(
        "resource_metadata=\"{}/.well-known/oauth-protected-resource/mcp\"",
        home.origin()
    );
    assert!(
        reply
            .header("www-authenticate")
            .unwrap()
            .contains(&metadata),
        "{reply:?}"
    );
}

#[test]
fn a_bad_authorization_request_gets_the_rfcs_error_and_never_an_unverified_redirect() {
    let alexa = Linking::new(TestHome::demo());
    let longer = format!("{BACK}/more");
    for change in [
        ("redirect_uri", longer.as_str()),
        ("redirect_uri", ""),
        ("client_id", "nobody"),
        ("client_id", "https://localhost/client.json"),
    ] {
        let page = alexa.authorize(&[change]).page;
        assert_eq!(
            (page.status, page.header("location")),
            (400, None),
            "{change:?}"
        );
    }
    for (change, error) in [
        (("response_type", "token"), "unsupported_response_type"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("code_challenge", ""), "invalid_request"),
        (
            ("resource", "https://elsewhere.example/mcp"),
            "invalid_target",
        ),
        (("scope", "mcp:service"), "invalid_scope"),
    ] {
        assert_eq!(query_of(&alexa.authorize(&[change]).page)["error"], error);
    }
    assert_eq!(
        query_of(
            &alexa
                .submit(&alexa.sign_in(PASSWORD), "consent", &[("decision", "deny")])
                .page
        )["error"],
        "access_denied"
    );
}

#[test]
fn a_forged_form_gets_no_code() {
    let alexa = Linking::new(TestHome::demo());
    let signed_in = alexa.sign_in(PASSWORD);
    let altered = |cookie: &str, body: String| Visit {
        cookie: cookie.into(),
        page: Reply {
            status: 200,
            headers: Default::default(),
            body,
        },
    };
    for forged in [
        alexa.authorize(&[]),
        altered("", signed_in.page.body.clone()),
        altered(&alexa.authorize(&[]).cookie, signed_in.page.body.clone()),
        altered(
            &signed_in.cookie,
            signed_in
                .page
                .body
                .replace("value=\"flow.e", "value=\"flow.f"),
        ),
    ] {
        assert_eq!(alexa.submit(&forged, "consent", &ALLOW).page.status, 403);
    }
    assert_eq!(
        alexa
            .submit(&signed_in, "consent", &[("decision", "deny")])
            .page
            .status,
        303
    );
    assert_eq!(
        alexa.submit(&signed_in, "consent", &ALLOW).page.status,
        403,
        "a page takes one decision"
    );
    let before_reset = alexa.sign_in(PASSWORD);
    set_password(
        &alexa.home,
        &alexa.home.ok("password Noor"),
        "a quite different password",
    );
    assert_eq!(
        alexa.submit(&before_reset, "consent", &ALLOW).page.status,
        403
    );
    let cross_site = CLIENT
        .post(format!("{}/oauth/consent", alexa.home.origin()))
        .header("origin", "https://attacker.example");
    assert_eq!(send(cross_site.form(&ALLOW)).status, 403);
}

#[test]
fn a_code_is_good_once_for_its_own_client_verifier_and_address() {
    let mut alexa = Linking::new(TestHome::demo());
    let code = alexa.code(&ALLOW);
    let late = alexa.code(&ALLOW);
    refused(
        alexa.redeem(&code, &[("code_verifier", &VERIFIER.replace('d', "e"))]),
        400,
        "invalid_grant",
    );
    refused(
        alexa.redeem(&code, &[("redirect_uri", "https://other.example/link")]),
        400,
        "invalid_grant",
    );
    refused(
        alexa.redeem(&code, &[("resource", "https://elsewhere.example/mcp")]),
        400,
        "invalid_target",
    );
    refused(
        alexa.redeem(&code, &[("code_verifier", "")]),
        400,
        "invalid_request",
    );
    refused(
        alexa.redeem(&code, &[("grant_type", "password")]),
        400,
        "unsupported_grant_type",
    );
    refused(
        alexa.redeem(
            &code,
            &[("grant_type", "client_credentials"), ("scope", "mcp:tools")],
        ),
        400,
        "invalid_scope",
    );
    let own = (
        alexa.id.clone(),
        std::mem::replace(&mut alexa.secret, "wrong".into()),
    );
    refused(alexa.redeem(&code, &[]), 401, "invalid_client");
    let other = alexa
        .home
        .json(&format!("client add Other --redirect-uri {BACK}"));
    (alexa.id, alexa.secret) = (
        text(&other["client_id"]).into(),
        text(&other["client_secret"]).into(),
    );
    refused(alexa.redeem(&code, &[]), 400, "invalid_grant");
    (alexa.id, alexa.secret) = own;

    let tokens = alexa.redeem(&code, &[]).json();
    assert!(alexa.works(&tokens));
    refused(alexa.redeem(&code, &[]), 400, "invalid_grant");
    assert!(
        !alexa.works(&tokens),
        "reusing a code ends the link that it made"
    );

    let raced = alexa.code(&ALLOW);
    let statuses = std::thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(|| alexa.redeem(&raced, &[]).status))
            .map(|racer| racer.join().unwrap())
    });
    assert_eq!(
        statuses.iter().filter(|status| **status == 200).count(),
        1,
        "{statuses:?}"
    );
    alexa.home.at("2027-03-09T17:05:00-08:00");
    refused(alexa.redeem(&late, &[]), 400, "invalid_grant");
}

#[test]
fn refreshing_survives_a_lost_reply_and_real_reuse_ends_the_link() {
    let mut host = Linking::without_secret(TestHome::demo());
    let first = host.link();
    let other = host.link();
    let lost = host.refresh(&first);
    assert_ne!(lost["refresh_token"], first["refresh_token"]);
    host.home.at("2027-03-10T17:00:00-08:00");
    assert!(!host.works(&first), "an access token lasts an hour");
    let second = host.refresh(&first);
    assert_eq!(second["refresh_token"], lost["refresh_token"]);
    let latest = host.refresh(&second);
    assert!(host.works(&latest));
    expect(&host.refresh(&first), json!({ "error": "invalid_grant" }));
    expect(&host.refresh(&latest), json!({ "error": "invalid_grant" }));
    assert!(!host.works(&latest) && host.works(&host.refresh(&other)));
}

#[test]
fn two_windows_that_share_a_refresh_token_and_refresh_hourly_keep_their_link_all_day() {
    let mut host = Linking::without_secret(TestHome::demo());
    let linked = host.link();
    let mut windows = [linked.clone(), linked];
    for hour in 0..24 {
        // Which window wakes first changes through the day.
        let order = if hour % 3 == 0 { [1, 0] } else { [0, 1] };
        for (window, minute) in order.into_iter().zip([10, 40]) {
            host.home
                .at(&format!("2027-03-10T{hour:02}:{minute}:00-08:00"));
            windows[window] = host.refresh(&windows[window]);
            assert!(host.works(&windows[window]), "at {hour}:{minute}");
        }
    }
    assert_eq!(windows[0]["refresh_token"], windows[1]["refresh_token"]);
}

#[test]
fn a_client_with_a_secret_keeps_one_refresh_token_which_is_no_use_without_the_secret() {
    let mut alexa = Linking::new(TestHome::demo());
    let first = alexa.link();
    for day in 10..14 {
        alexa.home.at(&format!("2027-03-{day}T17:00:00-08:00"));
        let renewed = alexa.refresh(&first);
        assert_eq!(renewed["refresh_token"], first["refresh_token"]);
        assert!(alexa.works(&renewed));
    }
    let secret = std::mem::take(&mut alexa.secret);
    expect(&alexa.refresh(&first), json!({ "error": "invalid_client" }));
    alexa.secret = secret;
    alexa.home.ok("link revoke 1");
    expect(&alexa.refresh(&first), json!({ "error": "invalid_grant" }));
}

#[test]
fn a_service_token_reads_the_cards_and_the_skill_and_nothing_of_a_household() {
    let alexa = Linking::new(TestHome::demo());
    let grant = with(&[("grant_type", "client_credentials")], &[]);
    let service = alexa.post("token", &grant).json();
    let post = |body: &Value| alexa.home.post(text(&service["access_token"]), body);
    let read = |uri: &str| rpc("resources/read", json!({ "uri": uri }));
    for uri in ["ui://steward/list", "skill://steward/SKILL.md"] {
        expect(
            &post(&read(uri)).json(),
            json!({ "result": { "contents": [{ "uri": uri }] } }),
        );
    }
    expect(
        &post(&read("ui://steward/nothing")).json(),
        json!({ "error": { "message": "~no such resource" } }),
    );
    for body in [
        read("household://profile"),
        read("recipe://photo?name=ui://"),
        rpc("resources/read", json!({})),
        rpc(
            "tools/call",
            json!({ "name": "health", "uri": "ui://steward/list" }),
        ),
        json!([read("ui://steward/list"), read("dinner://current")]),
    ] {
        assert_eq!(post(&body).status, 401, "{body}");
    }
}

#[test]
fn a_client_can_be_added_before_its_redirect_uris_are_known_and_edited_later() {
    let mut alexa = Linking::new(TestHome::demo());
    let client = alexa.home.json("client add Later");
    alexa.id = text(&client["client_id"]).into();
    alexa.secret = text(&client["client_secret"]).into();
    let too_early = alexa.authorize(&[]).page;
    assert!(too_early.status == 400 && too_early.body.contains("steward client edit"));

    let edit = |uri: &str| format!("client edit {} --redirect-uri {uri}", alexa.id);
    alexa.home.fails(&edit("http://app.example/back"), "https");
    alexa.home.fails(
        &format!("client edit nobody --redirect-uri {BACK}"),
        "client list",
    );
    alexa.home.ok(&edit(BACK));
    let tokens = alexa.link();
    let halfway = alexa.sign_in(PASSWORD);

    alexa.home.ok(&edit("https://other.example/link"));
    assert_eq!(alexa.authorize(&[]).page.status, 400);
    assert_eq!(alexa.submit(&halfway, "consent", &ALLOW).page.status, 403);
    assert!(alexa.works(&alexa.refresh(&tokens)));
    alexa.home.ok(&format!("client revoke {}", alexa.id));
    alexa.home.fails(&edit(BACK), "revoked");

    let host = Linking::without_secret(TestHome::demo());
    host.home.fails(
        &format!("client edit {} --redirect-uri {BACK}", host.id),
        "chose its own",
    );
}

#[test]
fn consent_keeps_what_was_chosen_when_it_asks_again() {
    let alexa = Linking::new(TestHome::demo());
    let no_toolset = [("decision", "allow"), ("scope", "read"), ("trusted", "yes")];
    let again = alexa.submit(&alexa.sign_in(PASSWORD), "consent", &no_toolset);
    let page = &again.page.body;
    assert!(page.contains("Choose at least one"));
    assert!(page.contains("value=\"read\" checked") && page.contains("value=\"yes\" checked"));
    assert_eq!(page.matches("\" checked").count(), 2);
}

#[test]
fn a_link_keeps_to_its_consent_its_household_and_its_audience_until_revoked() {
    let mut alexa = Linking::new(TestHome::demo());
    let narrow = alexa
        .redeem(
            &alexa.code(&[
                ("decision", "allow"),
                ("scope", "read"),
                ("toolset", "food"),
            ]),
            &[],
        )
        .json();
    for (tool, arguments) in [
        ("chores_get", json!({})),
        ("groceries_add", json!({ "name": "tea" })),
    ] {
        expect(
            &alexa
                .home
                .call_as(text(&narrow["access_token"]), tool, arguments),
            json!({ "error": { "code": "forbidden" } }),
        );
    }
    let by_owner = alexa.link();
    let with_client = alexa.link();
    assert_eq!(
        alexa
            .post(
                "revoke",
                &with(&[("token", text(&narrow["refresh_token"]))], &[])
            )
            .status,
        200
    );
    alexa.home.ok("link revoke 2");
    assert_eq!(
        [&narrow, &by_owner, &with_client].map(|tokens| alexa.works(tokens)),
        [false, false, true]
    );

    alexa.home.ok("init --timezone UTC --household next-door");
    let trespass = alexa.submit(
        &alexa.authorize(&[]),
        "sign-in",
        &[
            ("household", "next-door"),
            ("name", "Noor"),
            ("password", PASSWORD),
        ],
    );
    assert_eq!(trespass.page.status, 403);
    alexa.home.env.insert(
        "STEWARD_PUBLIC_URL".into(),
        "https://elsewhere.example".into(),
    );
    assert_eq!(
        http::mcp(
            &alexa.home.start_server().origin,
            text(&with_client["access_token"]),
            &rpc("ping", json!({}))
        )
        .status,
        401
    );

    assert_eq!(
        alexa.home.ok(&format!("client revoke {}", alexa.id)),
        "Revoked the client and 1 link."
    );
    assert!(!alexa.works(&with_client));
    expect(
        &alexa.refresh(&with_client),
        json!({ "error": "invalid_client" }),
    );
}

#[test]
fn a_password_link_works_once_and_guessing_is_throttled_across_instances() {
    let mut alexa = Linking::new(TestHome::demo());
    alexa.home.fails("password Leo", "child");
    let link = alexa.home.ok("password Grandma");
    assert_eq!(
        ["short", PASSWORD, "another long password"].map(|password| set_password(
            &alexa.home,
            &link,
            password
        )
        .status),
        [400, 200, 400]
    );
    assert!(
        !alexa.home.ok("export").contains("argon2") && alexa.home.ok("export").contains("Grandma")
    );
    for _ in 0..5 {
        alexa.home.at(TUESDAY);
        assert_eq!(alexa.sign_in("a wrong password").page.status, 403);
    }
    assert_eq!(alexa.sign_in(PASSWORD).page.status, 429);
    alexa.home.at("2027-03-09T17:15:00-08:00");
    assert_eq!(alexa.sign_in(PASSWORD).page.status, 200);
}

#[test]
fn a_client_can_register_itself_within_bounds_and_its_name_stays_text() {
    let mut alexa = Linking::new(TestHome::demo());
    let register = |metadata: Value| {
        send(
            CLIENT
                .post(format!("{}/oauth/register", alexa.home.origin()))
                .json(&metadata),
        )
    };
    refused(
        register(json!({ "redirect_uris": ["http://app.example/back"] })),
        400,
        "invalid_redirect_uri",
    );
    refused(
        register(json!({ "redirect_uris": [BACK], "grant_types": ["client_credentials"] })),
        400,
        "invalid_client_metadata",
    );
    let client = register(json!({ "client_name": "<script>", "redirect_uris": [BACK] })).json();
    let statuses: Vec<u16> = (0..60)
        .map(|_| register(json!({ "redirect_uris": [BACK] })).status)
        .collect();
    assert_eq!((statuses[58], statuses[59]), (201, 503));
    (alexa.id, alexa.secret) = (
        text(&client["client_id"]).into(),
        text(&client["client_secret"]).into(),
    );
    assert_eq!(
        alexa
            .authorize(&[("response_type", "token")])
            .page
            .header("location"),
        None,
        "no open redirect"
    );
    let page = alexa.sign_in(PASSWORD).page.body;
    assert!(page.contains("&lt;script&gt;") && !page.contains("<script>"));
    refused(
        alexa.post("token", &with(&[("grant_type", "client_credentials")], &[])),
        400,
        "unauthorized_client",
    );
    assert!(alexa.works(&alexa.link()));
}

#[test]
fn the_root_secret_rotates_with_the_chain_whole_and_links_alive() {
    let mut alexa = Linking::new(TestHome::demo());
    let old_token = alexa.home.ok("token");
    let tokens = alexa.link();
    let status = |home: &TestHome| home.post(&old_token, &rpc("ping", json!({}))).status;
    alexa.home.ok("secret rotate");
    alexa.home.at(TUESDAY);
    let tokens = alexa.refresh(&tokens);
    assert_eq!(status(&alexa.home), 200);
    alexa.home.ok("secret retire");
    alexa.home.at(TUESDAY);
    assert!(
        status(&alexa.home) == 401
            && alexa.works(&alexa.refresh(&tokens))
            && alexa.sign_in(PASSWORD).page.status == 200
    );
    alexa.home.ok("audit verify");
}

#[test]
fn the_doctor_passes_a_sound_endpoint_and_says_what_to_fix() {
    let mut home = TestHome::demo();
    let client = home.json(&format!("client add Alexa+ --redirect-uri {BACK}"));
    let doctor = |home: &TestHome, secret: &str, token: &str| {
        let output = home.run(&format!(
            "doctor {}/mcp --client-id {} --client-secret {secret} --token {token}",
            home.origin(),
            text(&client["client_id"])
        ));
        // How long a read takes on a busy test machine is no fault of the endpoint's.
        String::from_utf8(output.stdout)
            .unwrap()
            .lines()
            .filter(|line| !line.contains("slowest"))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let sound = doctor(&home, text(&client["client_secret"]), home.token());
    assert!(
        sound.matches("ok    ").count() == 10 && !sound.contains("FAIL"),
        "{sound}"
    );
    assert_eq!(doctor(&home, "wrong", "wrong").matches("FAIL").count(), 2);
    home.env
        .insert("STEWARD_PUBLIC_URL".into(), "https://home.example".into());
    home.at(TUESDAY);
    assert!(doctor(&home, "x", "x").contains("It calls itself https://home.example/mcp"));
}

#[test]
fn the_add_on_package_is_filled_from_the_stack_and_its_pictures_are_served_at_their_sizes() {
    let home = TestHome::demo();
    let outputs = json!({ "Stacks": [{ "Outputs": [{ "OutputKey": "Endpoint", "OutputValue": "https://abc.lambda-url.us-east-1.on.aws/mcp" }] }] });
    home.file("stack.json", outputs.to_string());
    home.fails("alexa-package --outputs stack.json --privacy-url nowhere --terms-url https://example.org/t", "privacyPolicyUrl");
    home.ok("alexa-package --outputs stack.json --privacy-url https://example.org/p --terms-url https://example.org/t");
    let written =
        std::fs::read_to_string(home.folder.path().join("addon-package/addon.json")).unwrap();
    let manifest: Value = serde_json::from_str(&written).unwrap();
    assert_eq!(
        manifest["integrations"][0]["config"]["endpoints"]["default"]["uri"],
        outputs["Stacks"][0]["Outputs"][0]["OutputValue"]
    );
    let description = text(&manifest["storeListing"]["locales"]["en-US"]["fullDescription"]);
    for kept in [
        "allergies",
        "calendar events",
        "expenses",
        "devices",
        "passwords",
    ] {
        assert!(description.contains(kept), "the listing must name {kept}");
    }
    let media = &manifest["storeListing"]["locales"]["en-US"]["mediaAssets"];
    for picture in [&media["icons"]["light"], &media["carouselImages"]]
        .into_iter()
        .flat_map(|list| list.as_array().unwrap())
    {
        let url =
            text(&picture["uri"]).replace("https://abc.lambda-url.us-east-1.on.aws", home.origin());
        let png = http::RUNTIME
            .block_on(async { CLIENT.get(url).send().await.unwrap().bytes().await.unwrap() });
        let side = |at: usize| u32::from_be_bytes(png[at..at + 4].try_into().unwrap());
        assert_eq!(format!("{}x{}", side(16), side(20)), picture["size"]);
    }
    home.file(
        "addon-package/addon.json",
        written.replace("\"Steward\"", "\"A name that runs to thirty-one c\""),
    );
    home.fails("alexa-package --check", "name/value has 32 characters");
}

#[test]
fn a_password_whose_commit_lost_its_reply_is_reported_as_set() {
    let table = table::Table::start();
    let alexa = Linking::new(table.demo());
    let link = alexa.home.ok("password Noor");
    table.inject_next("TransactWriteItems", [table::Fault::LostReply]);
    assert_eq!(
        set_password(&alexa.home, &link, "another long phrase").status,
        200
    );
    assert!(
        alexa
            .sign_in("another long phrase")
            .page
            .body
            .contains("Allow")
    );
}
