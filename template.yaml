AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Steward, one shared brain for a household, over MCP

Parameters:
  ConcurrencyCap:
    Type: Number
    Default: 10
    MinValue: 0
    Description: >-
      The most copies of the endpoint that run at once, which bounds the bill. 0 reserves none;
      a new account needs that, since its whole quota is 10 and Lambda keeps 10 unreserved.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 90, 180, 365]
  PublicUrl:
    Type: String
    Default: ""
    AllowedPattern: "(https://[^/]+)?"
    Description: Only if a custom domain stands in front of the Function URL, such as https://home.example
  AllowedOrigins:
    Type: String
    Default: ""
    Description: Web sites that may call the endpoint from a browser, with commas
  SecretVersion:
    Type: String
    Default: ""
    Description: Only for rotating the root secret; the version id of the new one
  PreviousSecretVersion:
    Type: String
    Default: ""
    Description: Only for rotating the root secret; the version id of the one that is still accepted

Conditions:
  HasCap: !Not [!Equals [!Ref ConcurrencyCap, "0"]]
  HasSecretVersion: !Not [!Equals [!Ref SecretVersion, ""]]
  HasPreviousSecret: !Not [!Equals [!Ref PreviousSecretVersion, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [x86_64]
    MemorySize: 256

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - { AttributeName: pk, AttributeType: S }
        - { AttributeName: sk, AttributeType: S }
        - { AttributeName: due, AttributeType: S }
        - { AttributeName: dueAt, AttributeType: "N" }
      KeySchema:
        - { AttributeName: pk, KeyType: HASH }
        - { AttributeName: sk, KeyType: RANGE }
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema:
            - { AttributeName: due, KeyType: HASH }
            - { AttributeName: dueAt, KeyType: RANGE }
          Projection: { ProjectionType: KEYS_ONLY }
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true }
      TimeToLiveSpecification: { AttributeName: tidyAt, Enabled: true }

  # Without it the table cannot be read, so it is retained with the table.
  RootSecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Description: The root of all of Steward's keys
      GenerateSecretString: { PasswordLength: 64, ExcludePunctuation: true }

  McpLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  McpRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }
      Policies:
        - PolicyName: steward
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # A transaction is authorised by the puts and deletes inside it.
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !GetAtt Table.Arn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt McpLogs.Arn

  Mcp:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: { Binary: steward-mcp }
    Properties:
      CodeUri: .
      Role: !GetAtt McpRole.Arn
      Timeout: 29
      ReservedConcurrentExecutions: !If [HasCap, !Ref ConcurrencyCap, !Ref AWS::NoValue]
      LoggingConfig: { LogGroup: !Ref McpLogs }
      # Steward checks bearer tokens itself; IAM auth would take over the Authorization header.
      FunctionUrlConfig: { AuthType: NONE, InvokeMode: BUFFERED }
      Environment:
        Variables:
          STEWARD_TABLE: !Ref Table
          STEWARD_PUBLIC_URL: !Ref PublicUrl
          STEWARD_ALLOWED_ORIGINS: !Ref AllowedOrigins
          # Resolved at deployment, which saves a call to Secrets Manager at every cold start.
          STEWARD_SECRET: !If
            - HasSecretVersion
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${SecretVersion}}}"
            - !Sub "{{resolve:secretsmanager:${RootSecret}}}"
          STEWARD_SECRET_PREVIOUS: !If
            - HasPreviousSecret
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${PreviousSecretVersion}}}"
            - !Ref AWS::NoValue

Outputs:
  Endpoint:
    Description: The address for MCP clients
    Value: !Sub "${McpUrl.FunctionUrl}mcp"
  TableName:
    Value: !Ref Table
  RootSecretArn:
    Description: Where the root secret is kept; never the secret itself
    Value: !Ref RootSecret
