//! The few calls to CloudFormation and Secrets Manager that `--stack` needs.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    net::{self, aws::Signer},
    store::keys::{self, Keyring},
    values::{Error, Result},
};

const POLL: Duration = Duration::from_secs(2);
/// Ten minutes. An update of two functions' settings takes about one.
const MOST_POLLS: u32 = 300;

/// How CloudFormation writes a list.
#[derive(Deserialize)]
struct Members<T> {
    #[serde(default = "Vec::new")]
    member: Vec<T>,
}

#[derive(Deserialize)]
struct Pair {
    #[serde(rename = "OutputKey", alias = "ParameterKey")]
    key: String,
    #[serde(rename = "OutputValue", alias = "ParameterValue", default)]
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Description {
    stack_name: String,
    stack_status: String,
    outputs: Option<Members<Pair>>,
    parameters: Option<Members<Pair>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Described {
    stacks: Members<Description>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Refusal {
    code: String,
    #[serde(default)]
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Reply {
    describe_stacks_result: Option<Described>,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Secret {
    pub secret_string: String,
    pub version_id: String,
}

pub struct Stack {
    signer: Signer,
    description: Description,
}

fn refused(action: &str, Refusal { code, message }: &Refusal) -> Error {
    let advice = if net::aws::is_about_credentials(code) {
        "AWS does not accept these credentials in that region. Run `aws login` again, or choose another AWS_PROFILE.".to_owned()
    } else if code.starts_with("AccessDenied") {
        format!(
            "These AWS credentials may not call {action}. Use those that deployed the stack, by AWS_PROFILE."
        )
    } else {
        format!("AWS refused {action}. Put right what it says, and run this again.")
    };
    Error::unavailable(advice).because(format_args!("{code}: {message}"))
}

async fn cloud_formation(
    signer: &Signer,
    action: &str,
    name: &str,
    more: &[(String, &str)],
) -> Result<Reply> {
    let mut form = vec![
        ("Action", action),
        ("Version", "2010-05-15"),
        ("StackName", name),
    ];
    form.extend(more.iter().map(|(field, value)| (field.as_str(), *value)));
    let body = serde_urlencoded::to_string(form).map_err(Error::internal)?;
    let headers = [("content-type", "application/x-www-form-urlencoded")];
    let response = signer
        .post("CLOUDFORMATION", "/", &headers, body.into_bytes())
        .await?;
    let status = response.status();
    let xml = response.text().await.unwrap_or_default();
    let mut reply: Reply = quick_xml::de::from_str(&xml).unwrap_or_default();
    match reply.error.take() {
        Some(refusal)
            if refusal.message.contains("does not exist") && action == "DescribeStacks" =>
        {
            Err(Error::not_found(format!(
                "There is no stack called {name} in {} for these credentials. Check the name, or give its region with --region.",
                signer.region
            )))
        }
        Some(refusal) => Err(refused(&format!("cloudformation:{action}"), &refusal)),
        None if status.is_success() => Ok(reply),
        None => Err(Error::unavailable(format!(
            "CloudFormation answered {status}. Try again in a moment."
        ))),
    }
}

fn value_of<'a>(pairs: Option<&'a Members<Pair>>, key: &str) -> Option<&'a str> {
    let pair = pairs?.member.iter().find(|pair| pair.key == key)?;
    Some(&pair.value)
}

impl Stack {
    pub async fn describe(signer: Signer, name: &str) -> Result<Self> {
        let reply = cloud_formation(&signer, "DescribeStacks", name, &[]).await?;
        let description = reply
            .describe_stacks_result
            .and_then(|mut found| found.stacks.member.pop());
        let description = description.ok_or_else(|| {
            Error::unavailable("CloudFormation's answer could not be read. Try again in a moment.")
        })?;
        Ok(Self {
            signer,
            description,
        })
    }

    pub fn parameter(&self, key: &str) -> Option<&str> {
        value_of(self.description.parameters.as_ref(), key)
    }

    pub fn output(&self, key: &str) -> Result<&str> {
        let Description {
            stack_name,
            stack_status,
            outputs,
            ..
        } = &self.description;
        value_of(outputs.as_ref(), key).ok_or_else(|| {
            let advice = match stack_status.as_str() {
                "CREATE_COMPLETE" | "UPDATE_COMPLETE" => "It is not a stack of Steward's, so check its name.",
                busy if busy.ends_with("IN_PROGRESS") => "Wait until `sam deploy` has finished.",
                _ => "Its deployment failed. Its events say why; then run `sam delete`, and deploy again.",
            };
            Error::invalid(format!("The stack {stack_name} is {stack_status}, and has no output {key}. {advice}"))
        })
    }

    async fn secrets_manager(&self, action: &str, request: Value) -> Result<Value> {
        let target = format!("secretsmanager.{action}");
        let headers = [
            ("content-type", "application/x-amz-json-1.1"),
            ("x-amz-target", &target),
        ];
        let response = self
            .signer
            .post(
                "SECRETS_MANAGER",
                "/",
                &headers,
                request.to_string().into_bytes(),
            )
            .await?;
        let status = response.status();
        let reply: Value = response.json().await.unwrap_or_default();
        if status.is_success() {
            return Ok(reply);
        }
        let field = |name| reply.get(name).and_then(Value::as_str);
        let refusal = Refusal {
            code: field("__type")
                .and_then(|kind| kind.rsplit('#').next())
                .unwrap_or(status.as_str())
                .to_owned(),
            message: field("message")
                .or(field("Message"))
                .unwrap_or_default()
                .to_owned(),
        };
        Err(refused(&format!("secretsmanager:{action}"), &refusal))
    }

    /// The version that this parameter names, or the current one if it names none.
    pub async fn secret(&self, parameter: &str) -> Result<Secret> {
        let id = self.output("RootSecretArn")?;
        let request = match self
            .parameter(parameter)
            .filter(|version| !version.is_empty())
        {
            Some(version) => json!({ "SecretId": id, "VersionId": version }),
            None => json!({ "SecretId": id }),
        };
        let reply = self.secrets_manager("GetSecretValue", request).await?;
        serde_json::from_value(reply).map_err(|_| {
            Error::invalid(
                "The stack's secret holds no text. Attach the one that goes with its table.",
            )
        })
    }

    /// The same as the template gives the functions.
    pub async fn keys(&self) -> Result<Keyring> {
        let mut previous = None;
        if self
            .parameter("PreviousSecretVersion")
            .is_some_and(|version| !version.is_empty())
        {
            previous = Some(self.secret("PreviousSecretVersion").await?.secret_string);
        }
        Keyring::new(
            &self.secret("SecretVersion").await?.secret_string,
            previous.as_deref(),
        )
    }

    /// Returns the id of the new version.
    pub async fn store_secret(&self, text: &str) -> Result<String> {
        let version = hex::encode(keys::random::<16>()?);
        let request = json!({ "SecretId": self.output("RootSecretArn")?, "SecretString": text, "ClientRequestToken": version });
        self.secrets_manager("PutSecretValue", request).await?;
        Ok(version)
    }

    /// Changes these parameters, keeps the template and the others, and waits until that is done.
    pub async fn update(&mut self, changes: &[(&str, &str)]) -> Result<()> {
        let name = self.description.stack_name.clone();
        let mut form = vec![
            ("UsePreviousTemplate".to_owned(), "true"),
            ("Capabilities.member.1".to_owned(), "CAPABILITY_IAM"),
            ("Capabilities.member.2".to_owned(), "CAPABILITY_AUTO_EXPAND"),
        ];
        let parameters = self
            .description
            .parameters
            .iter()
            .flat_map(|all| &all.member);
        for (number, Pair { key, .. }) in (1..).zip(parameters) {
            let field = |part: &str| format!("Parameters.member.{number}.{part}");
            form.push((field("ParameterKey"), key));
            form.push(match changes.iter().find(|(changed, _)| changed == key) {
                Some((_, value)) => (field("ParameterValue"), value),
                None => (field("UsePreviousValue"), "true"),
            });
        }
        cloud_formation(&self.signer, "UpdateStack", &name, &form).await?;
        for _ in 0..MOST_POLLS {
            tokio::time::sleep(POLL).await;
            *self = Self::describe(self.signer.clone(), &name).await?;
            if !self.description.stack_status.ends_with("IN_PROGRESS") {
                break;
            }
        }
        match self.description.stack_status.as_str() {
            "UPDATE_COMPLETE" => Ok(()),
            status => Err(Error::unavailable(format!(
                "The stack {name} is {status}. Look at its events, then run this again."
            ))),
        }
    }
}
