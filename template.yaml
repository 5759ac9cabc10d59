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
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where to send alarms. Without it there are none, since CloudWatch bills each by the month
  PublicUrl:
    Type: String
    Default: ""
    AllowedPattern: "(https://[^/]+)?"
    Description: Only if a custom domain stands in front of the Function URL, such as https://home.example
  AllowedOrigins:
    Type: String
    Default: ""
    Description: Web sites that may call the endpoint from a browser, with commas
  PlannerMode:
    Type: String
    Default: "off"
    AllowedValues: ["off", mock, bedrock]
    Description: Whether to deploy the planner function, and with which model
  PlannerModel:
    Type: String
    Default: us.amazon.nova-2-lite-v1:0
    AllowedPattern: "[a-z-]+\\.[a-z0-9-]+\\.[a-z0-9:-]+"
    Description: A Bedrock inference profile, written as geography.maker.model
  PlannerRunsADay:
    Type: Number
    Default: 50
    MinValue: 0
    Description: For each household
  SecretVersion:
    Type: String
    Default: ""
    Description: Only for rotating the root secret; the version id of the new one
  PreviousSecretVersion:
    Type: String
    Default: ""
    Description: Only for rotating the root secret; the version id of the one that is still accepted

Conditions:
  HasPublicUrl: !Not [!Equals [!Ref PublicUrl, ""]]
  HasPlanner: !Not [!Equals [!Ref PlannerMode, "off"]]
  UsesBedrock: !Equals [!Ref PlannerMode, bedrock]
  HasAlarms: !Not [!Equals [!Ref AlarmEmail, ""]]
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
              - !If
                - HasPlanner
                - { Effect: Allow, Action: lambda:InvokeFunction, Resource: !GetAtt Planner.Arn }
                - !Ref AWS::NoValue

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
          STEWARD_PLANNER: !Ref PlannerMode
          STEWARD_PLANNER_FUNCTION: !If [HasPlanner, !Ref Planner, ""]
          STEWARD_PLANNER_RUNS_A_DAY: !Ref PlannerRunsADay
          # Resolved at deployment, which saves a call to Secrets Manager at every cold start.
          STEWARD_SECRET: !If
            - HasSecretVersion
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${SecretVersion}}}"
            - !Sub "{{resolve:secretsmanager:${RootSecret}}}"
          STEWARD_SECRET_PREVIOUS: !If
            - HasPreviousSecret
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${PreviousSecretVersion}}}"
            - !Ref AWS::NoValue

  TickLogs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  TickRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }
      Policies:
        - PolicyName: steward-tick
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
                Resource: !GetAtt Table.Arn
              - { Effect: Allow, Action: dynamodb:Query, Resource: !Sub "${Table.Arn}/index/due" }
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt TickLogs.Arn

  Tick:
    Type: AWS::Serverless::Function
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: { Binary: steward-tick }
    Properties:
      CodeUri: .
      Role: !GetAtt TickRole.Arn
      Timeout: 55
      MemorySize: 128
      LoggingConfig: { LogGroup: !Ref TickLogs }
      Environment:
        Variables:
          STEWARD_TABLE: !Ref Table
          STEWARD_SECRET: !If
            - HasSecretVersion
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${SecretVersion}}}"
            - !Sub "{{resolve:secretsmanager:${RootSecret}}}"
          STEWARD_SECRET_PREVIOUS: !If
            - HasPreviousSecret
            - !Sub "{{resolve:secretsmanager:${RootSecret}:SecretString:::${PreviousSecretVersion}}}"
            - !Ref AWS::NoValue
      Events:
        EveryMinute:
          Type: Schedule
          Properties: { Schedule: rate(1 minute) }

  PlannerLogs:
    Type: AWS::Logs::LogGroup
    Condition: HasPlanner
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # No rights on the table or the secret: the planner reaches a household only as an MCP client.
  PlannerRole:
    Type: AWS::IAM::Role
    Condition: HasPlanner
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - { Effect: Allow, Principal: { Service: lambda.amazonaws.com }, Action: sts:AssumeRole }
      Policies:
        - PolicyName: steward-planner
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt PlannerLogs.Arn
              # A profile routes to its one foundation model in several regions.
              - !If
                - UsesBedrock
                - Effect: Allow
                  Action: bedrock:InvokeModel
                  Resource:
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/${PlannerModel}
                    - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/default
                    - !Sub
                      - arn:${AWS::Partition}:bedrock:*::foundation-model/${Maker}.${Model}
                      - Maker: !Select [1, !Split [".", !Ref PlannerModel]]
                        Model: !Select [2, !Split [".", !Ref PlannerModel]]
                - !Ref AWS::NoValue

  Planner:
    Type: AWS::Serverless::Function
    Condition: HasPlanner
    Metadata:
      BuildMethod: rust-cargolambda
      BuildProperties: { Binary: steward-planner }
    Properties:
      CodeUri: .
      Role: !GetAtt PlannerRole.Arn
      Timeout: 26
      LoggingConfig: { LogGroup: !Ref PlannerLogs }
      Environment:
        Variables:
          STEWARD_PLANNER: !Ref PlannerMode
          STEWARD_PLANNER_MODEL: !Ref PlannerModel

  # A metric is billed only for the hours in which it counts something, so these count only trouble.
  FailedCallsMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref McpLogs
      FilterPattern: '{ $.code = "unavailable" || $.code = "outcome_unknown" }'
      MetricTransformations:
        - { MetricNamespace: !Sub "Steward/${AWS::StackName}", MetricName: FailedCalls, MetricValue: "1", Unit: Count }

  FailedWorkMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref TickLogs
      FilterPattern: '{ $.message = "due work failed" }'
      MetricTransformations:
        - { MetricNamespace: !Sub "Steward/${AWS::StackName}", MetricName: FailedWork, MetricValue: "1", Unit: Count }

  Alarms:
    Type: AWS::SNS::Topic
    Condition: HasAlarms
    Properties:
      Subscription: [{ Protocol: email, Endpoint: !Ref AlarmEmail }]

  FailedCallsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: Tool calls could not reach the table or a service. Their log lines give the cause.
      Namespace: !Sub Steward/${AWS::StackName}
      MetricName: FailedCalls
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  FailedWorkAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: Reminders, device commands or erasures keep failing. See the log of the tick.
      Namespace: !Sub Steward/${AWS::StackName}
      MetricName: FailedWork
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 5
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  ServerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: The endpoint crashed, timed out or answered with a server error.
      Namespace: AWS/Lambda
      MetricName: Url5xxCount
      Dimensions: [{ Name: FunctionName, Value: !Ref Mcp }]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  ThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: Requests were turned away at the concurrency cap. Raise it, or find who is calling.
      Namespace: AWS/Lambda
      MetricName: Throttles
      Dimensions: [{ Name: FunctionName, Value: !Ref Mcp }]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  TickErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: The tick is failing, so reminders are not sent and shifted loads do not resume.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{ Name: FunctionName, Value: !Ref Tick }]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 3
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

Outputs:
  Endpoint:
    Description: The address for MCP clients
    Value: !If [HasPublicUrl, !Sub "${PublicUrl}/mcp", !Sub "${McpUrl.FunctionUrl}mcp"]
  FunctionUrl:
    Description: Where a custom domain must point
    Value: !GetAtt McpUrl.FunctionUrl
  TableName:
    Value: !Ref Table
  RootSecretArn:
    Description: Where the root secret is kept; never the secret itself
    Value: !Ref RootSecret
