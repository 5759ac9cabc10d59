//! A real MCP client over HTTP, for the parts of Steward that must see only what any client sees.

use rmcp::{
    RoleClient, ServiceError, ServiceExt,
    model::{CallToolRequestParams, Tool},
    service::RunningService,
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};

use crate::{
    guard::Fields,
    net,
    tools::{Reply, fields_of},
    values::{Error, Result},
};

pub struct Client(RunningService<RoleClient, ()>);

fn unreachable(cause: impl ToString) -> Error {
    Error::unavailable(
        "Steward's endpoint did not answer as it should. Check its address and the token.",
    )
    .because(cause)
}

impl Client {
    pub async fn connect(url: &str, token: &str) -> Result<Self> {
        let config = StreamableHttpClientTransportConfig::with_uri(url).auth_header(token);
        ().serve(StreamableHttpClientTransport::with_client(
            net::client_for(url)?,
            config,
        ))
        .await
        .map(Self)
        .map_err(unreachable)
    }

    pub async fn tools(&self) -> Result<Vec<Tool>> {
        self.0.list_all_tools().await.map_err(unreachable)
    }

    /// A refusal is a reply; only a failure to get any answer is an error.
    pub async fn call(&self, tool: &str, arguments: Fields) -> Result<Reply> {
        let fields = match self
            .0
            .call_tool(CallToolRequestParams::new(tool.to_owned()).with_arguments(arguments))
            .await
        {
            Ok(result) => fields_of(result.structured_content),
            Err(ServiceError::McpError(error)) => return Ok(Error::invalid(error.message).into()),
            Err(error) => return Err(unreachable(error)),
        };
        Ok(Reply::received(fields))
    }
}
