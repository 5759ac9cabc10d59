AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Steward, one shared brain for a household, over MCP

Parameters:
  ConcurrencyCap:
    Type: Number
    Default: 0
    MinValue: 0
    Description: >-
      The most copies of the endpoint that run at once, which bounds the bill. 0 reserves none;
      a new account needs that, since its whole quota is 10 and Lambda keeps 10 unreserved.
  MemorySize:
    Type: Number
    Default: 1024
    MinValue: 256
    Description: MB for the endpoint. Lambda gives CPU in proportion, and a cold call needs it
  TickMemorySize:
    Type: Number
    Default: 128
    MinValue: 128
    Description: MB for the tick, which sets its share of a core. Give it 1769, a whole one, for thousands of households
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 90, 180, 365]
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where to send alarms. Without it there are none, since CloudWatch bills each by the month
  MonthlyBudget:
    Type: Number
    Default: 0
    MinValue: 0
    Description: >-
      With AlarmEmail, the dollars a month for the whole account past which it is told, such as 5.
      0 for no budget, which some regions need, since CloudFormation cannot make one there.
  DeletionProtection:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Turn it on after the first deployment, which could not roll back with it
  DomainName:
    Type: String
    Default: ""
    AllowedPattern: "([a-z0-9-]+(\\.[a-z0-9-]+)+)?"
    Description: A custom domain, such as home.example, served through CloudFront
  CertificateArn:
    Type: String
    Default: ""
    AllowedPattern: "(arn:[a-z-]+:acm:us-east-1:.+)?"
    Description: With DomainName, its certificate. CloudFront takes one only from us-east-1
  HostedZoneId:
    Type: String
    Default: ""
    Description: With DomainName, the Route 53 zone to put it in. Without one, point a CNAME at the output DomainTarget
  PublicUrl:
    Type: String
    Default: ""
    AllowedPattern: "(https://[^/]+)?"
    Description: Only if a proxy of your own stands in front of the Function URL, such as https://home.example
  Contact:
    Type: String
    Default: ""
    Description: An email or web address of yours, which look-ups give to Wikipedia as it asks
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
    Default: auto.amazon.nova-2-lite-v1:0
    AllowedPattern: "[a-z-]+\\.[a-z0-9-]+\\.[a-z0-9:-]+"
    Description: A Bedrock inference profile, written as geography.maker.model. The geography auto is the region's own
  PlannerRunsADay:
    Type: Number
    Default: 50
    MinValue: 0
    Description: For each household
  ExistingTableName:
    Type: String
    Default: ""
    Description: A table that was kept or restored, to use instead of making one
  ExistingSecretArn:
    Type: String
    Default: ""
    Description: A root secret that was kept, to use instead of making one. A table can be read only with its own
  SecretRefresh:
    Type: String
    Default: ""
    Description: Leave as it is. `steward secret` changes it, to have the root secret read again
  SecretVersion:
    Type: String
    Default: ""
    Description: Leave empty, unless you rotate the root secret by hand. The version id of the new one
  PreviousSecretVersion:
    Type: String
    Default: ""
    Description: Leave empty, unless you rotate the root secret by hand. The version id of the one that is still accepted

Rules:
  DomainHasCertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs a CertificateArn.
  ExistingTableHasSecret:
    RuleCondition: !Not [!Equals [!Ref ExistingTableName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref ExistingSecretArn, ""]]
        AssertDescription: ExistingTableName needs the ExistingSecretArn that the table was written with.

Conditions:
  MakesTable: !Equals [!Ref ExistingTableName, ""]
  MakesSecret: !Equals [!Ref ExistingSecretArn, ""]
  HasDomain: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]
  HasZone: !And [!Condition HasDomain, !Not [!Equals [!Ref HostedZoneId, ""]]]
  HasPublicUrl: !Not [!Equals [!Ref PublicUrl, ""]]
  HasPlanner: !Not [!Equals [!Ref PlannerMode, "off"]]
  UsesBedrock: !Equals [!Ref PlannerMode, bedrock]
  HasAlarms: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasBudget: !And [!Condition HasAlarms, !Not [!Equals [!Ref MonthlyBudget, "0"]]]
  HasCap: !Not [!Equals [!Ref ConcurrencyCap, "0"]]
  HasSecretVersion: !Not [!Equals [!Ref SecretVersion, ""]]
  HasPreviousSecret: !Not [!Equals [!Ref PreviousSecretVersion, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    # Cargo.toml has Cargo Lambda build for this, on any computer.
    Architectures: [x86_64]
    MemorySize: 256

Resources:
  Table:
    Type: AWS::DynamoDB::Table
    Condition: MakesTable
    # A first deployment that fails leaves nothing behind.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      DeletionProtectionEnabled: !Ref DeletionProtection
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
    Condition: MakesSecret
    DeletionPolicy: RetainExceptOnCreate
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
                Resource: !Sub
                  - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                  - Name: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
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
      # Only a planner run takes this long.
      Timeout: 59
      MemorySize: !Ref MemorySize
      ReservedConcurrentExecutions: !If [HasCap, !Ref ConcurrencyCap, !Ref AWS::NoValue]
      LoggingConfig: { LogGroup: !Ref McpLogs }
      # Steward checks bearer tokens itself; IAM auth would take over the Authorization header.
      FunctionUrlConfig: { AuthType: NONE, InvokeMode: BUFFERED }
      Environment:
        Variables:
          STEWARD_TABLE: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
          STEWARD_WARM_UP: "1"
          STEWARD_PUBLIC_URL: !If [HasDomain, !Sub "https://${DomainName}", !Ref PublicUrl]
          STEWARD_CONTACT: !Ref Contact
          STEWARD_ALLOWED_ORIGINS: !Ref AllowedOrigins
          STEWARD_PLANNER: !Ref PlannerMode
          STEWARD_PLANNER_FUNCTION: !If [HasPlanner, !Ref Planner, ""]
          STEWARD_PLANNER_RUNS_A_DAY: !Ref PlannerRunsADay
          # Resolved at deployment, which saves a call to Secrets Manager at every cold start.
          STEWARD_SECRET: !If
            - HasSecretVersion
            - !Sub
              - "{{resolve:secretsmanager:${Secret}:SecretString:::${SecretVersion}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
            - !Sub
              - "{{resolve:secretsmanager:${Secret}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
          STEWARD_SECRET_PREVIOUS: !If
            - HasPreviousSecret
            - !Sub
              - "{{resolve:secretsmanager:${Secret}:SecretString:::${PreviousSecretVersion}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
            - !Ref AWS::NoValue
          STEWARD_SECRET_REFRESH: !Ref SecretRefresh

  # A Function URL answers only to its own name, so a CNAME cannot point at it.
  Distribution:
    Type: AWS::CloudFront::Distribution
    Condition: HasDomain
    Properties:
      DistributionConfig:
        Enabled: true
        HttpVersion: http2and3
        Aliases: [!Ref DomainName]
        ViewerCertificate:
          AcmCertificateArn: !Ref CertificateArn
          SslSupportMethod: sni-only
          MinimumProtocolVersion: TLSv1.2_2021
        Origins:
          - Id: function
            DomainName: !Select [2, !Split ["/", !GetAtt McpUrl.FunctionUrl]]
            CustomOriginConfig: { OriginProtocolPolicy: https-only, OriginSSLProtocols: [TLSv1.2], OriginReadTimeout: 60 }
        DefaultCacheBehavior:
          TargetOriginId: function
          ViewerProtocolPolicy: redirect-to-https
          AllowedMethods: [GET, HEAD, OPTIONS, PUT, PATCH, POST, DELETE]
          # AWS's managed CachingDisabled and AllViewerExceptHostHeader.
          CachePolicyId: 4135ea2d-6df8-44a3-9df3-4b5a84be39ad
          OriginRequestPolicyId: b689b0a8-53d0-40ab-baf2-68738e2966ac

  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasZone
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      # The zone of every CloudFront distribution.
      AliasTarget: { DNSName: !GetAtt Distribution.DomainName, HostedZoneId: Z2FDTNDATAQYW2 }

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
                Resource: !Sub
                  - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                  - Name: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
              - Effect: Allow
                Action: dynamodb:Query
                Resource: !Sub
                  - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/due
                  - Name: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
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
      MemorySize: !Ref TickMemorySize
      LoggingConfig: { LogGroup: !Ref TickLogs }
      Environment:
        Variables:
          STEWARD_TABLE: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
          STEWARD_SECRET: !If
            - HasSecretVersion
            - !Sub
              - "{{resolve:secretsmanager:${Secret}:SecretString:::${SecretVersion}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
            - !Sub
              - "{{resolve:secretsmanager:${Secret}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
          STEWARD_SECRET_PREVIOUS: !If
            - HasPreviousSecret
            - !Sub
              - "{{resolve:secretsmanager:${Secret}:SecretString:::${PreviousSecretVersion}}}"
              - Secret: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
            - !Ref AWS::NoValue
          STEWARD_SECRET_REFRESH: !Ref SecretRefresh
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
                    - !Sub
                      - arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*.${Maker}.${Model}
                      - Maker: !Select [1, !Split [".", !Ref PlannerModel]]
                        Model: !Select [2, !Split [".", !Ref PlannerModel]]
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
      Timeout: 55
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
      FilterPattern: '{ $.server_error IS TRUE }'
      MetricTransformations:
        - { MetricNamespace: !Sub "Steward/${AWS::StackName}", MetricName: FailedCalls, MetricValue: "1", Unit: Count }

  FailedWorkMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref TickLogs
      FilterPattern: '{ $.message = "due work failed" }'
      MetricTransformations:
        - { MetricNamespace: !Sub "Steward/${AWS::StackName}", MetricName: FailedWork, MetricValue: "1", Unit: Count }

  GivenUpMetric:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref TickLogs
      FilterPattern: '{ $.message = "due work was given up" }'
      MetricTransformations:
        - { MetricNamespace: !Sub "Steward/${AWS::StackName}", MetricName: GivenUp, MetricValue: "1", Unit: Count }

  Budget:
    Type: AWS::Budgets::Budget
    Condition: HasBudget
    Properties:
      Budget:
        BudgetType: COST
        TimeUnit: MONTHLY
        BudgetLimit: { Amount: !Ref MonthlyBudget, Unit: USD }
      NotificationsWithSubscribers:
        - Notification: { NotificationType: ACTUAL, ComparisonOperator: GREATER_THAN, Threshold: 100 }
          Subscribers: [{ SubscriptionType: EMAIL, Address: !Ref AlarmEmail }]

  Alarms:
    Type: AWS::SNS::Topic
    Condition: HasAlarms
    Properties:
      Subscription: [{ Protocol: email, Endpoint: !Ref AlarmEmail }]

  FailedCallsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: Tool calls could not use the table, or met a fault in Steward. Their log lines give the cause.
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

  GivenUpAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: A reminder or a device command was given up on. The household's console says which.
      Namespace: !Sub Steward/${AWS::StackName}
      MetricName: GivenUp
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 1
      Threshold: 1
      ComparisonOperator: GreaterThanOrEqualToThreshold
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  HeartbeatAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasAlarms
    Properties:
      AlarmDescription: The tick has not run for half an hour, so no reminder is sent. See that its schedule is on.
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{ Name: FunctionName, Value: !Ref Tick }]
      Statistic: Sum
      Period: 900
      EvaluationPeriods: 2
      Threshold: 1
      ComparisonOperator: LessThanThreshold
      # Lambda reports nothing at all of a function that is not run.
      TreatMissingData: breaching
      AlarmActions: [!Ref Alarms]
      # A new stack has no past, so this can go off once. The second message says that all is well.
      OKActions: [!Ref Alarms]

Outputs:
  Endpoint:
    Description: The address for MCP clients
    Value: !If
      - HasDomain
      - !Sub https://${DomainName}/mcp
      - !If [HasPublicUrl, !Sub "${PublicUrl}/mcp", !Sub "${McpUrl.FunctionUrl}mcp"]
  DomainTarget:
    Condition: HasDomain
    Description: Where the custom domain's CNAME must point
    Value: !GetAtt Distribution.DomainName
  FunctionUrl:
    Description: Where a proxy of your own must send requests
    Value: !GetAtt McpUrl.FunctionUrl
  TableName:
    Value: !If [MakesTable, !Ref Table, !Ref ExistingTableName]
  RootSecretArn:
    Description: Where the root secret is kept; never the secret itself
    Value: !If [MakesSecret, !Ref RootSecret, !Ref ExistingSecretArn]
