openapi: 3.1.0
info:
  title: Counterpoise
  summary: Characterize, train and serve models for tables whose interesting rows are rare.
  description: To try the examples, first execute `POST /v1/datasets` and `POST /v1/models`.
  version: 0.1.0
paths:
  /v1/models/{model}/predict:
    post:
      tags:
      - predictions
      summary: Predict
      description: 'Score JSON rows, or a CSV, Parquet or Arrow body.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/predict --json ''{"rows": [{"months": 3, "support_calls":
        4, "plan": "basic"}], "decision": {"rule": "threshold", "value": 0.2}}''

        ```'
      operationId: predict
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: types
        in: query
        description: 'Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.'
        schema:
          type: string
      - name: separator
        in: query
        description: The character between cells.
        schema:
          pattern: ^[\t !#-~]$
          type: string
      - name: header
        in: query
        description: Whether the first row names the columns.
        schema:
          type: boolean
      - name: skip_rows
        in: query
        description: Lines above the table, such as titles.
        schema:
          minimum: 0
          type: integer
      - name: sheet
        in: query
        description: The name of the worksheet to read.
        schema:
          type: string
      - name: encoding
        in: query
        description: The text encoding, such as cp1252.
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark.
        schema:
          enum:
          - .
          - ','
          type: string
      - name: day_first
        in: query
        description: Whether 01/02/2024 is 1 February.
        schema:
          type: boolean
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999.
        schema:
          items:
            type: string
          type: array
      - name: placeholders
        in: query
        description: Whether an evident placeholder, such as -999, counts as missing.
        schema:
          default: true
          type: boolean
      - name: threshold
        in: query
        description: Short for the rule `threshold` with this value.
        schema:
          maximum: 1
          minimum: 0
          type: number
      - name: level
        in: query
        description: 'Regression: the value whose passing is the event to decide on.'
        schema:
          type: number
      - name: decision
        in: query
        description: A decision as JSON, for a body that is a file.
        schema:
          type: string
      - name: stream
        in: query
        description: Score the rows against this stream's past, and add them to it.
        schema:
          type: string
      - name: reasons
        in: query
        description: Add up to this many reasons to each flagged row.
        schema:
          default: 0
          maximum: 100
          minimum: 0
          type: integer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              additionalProperties: false
              properties:
                rows:
                  description: Columns match by name; null is a missing value.
                  items:
                    additionalProperties: true
                    type: object
                  title: Rows
                  type: array
                decision:
                  anyOf:
                  - discriminator:
                      mapping:
                        alert_rate: '#/components/schemas/AlertRate'
                        cost: '#/components/schemas/Cost'
                        f_beta: '#/components/schemas/FBeta'
                        g_mean: '#/components/schemas/GMean'
                        min_precision: '#/components/schemas/MinPrecision'
                        min_recall: '#/components/schemas/MinRecall'
                        threshold: '#/components/schemas/Threshold'
                      propertyName: rule
                    oneOf:
                    - $ref: '#/components/schemas/FBeta'
                    - $ref: '#/components/schemas/Threshold'
                    - $ref: '#/components/schemas/GMean'
                    - $ref: '#/components/schemas/MinRecall'
                    - $ref: '#/components/schemas/MinPrecision'
                    - $ref: '#/components/schemas/AlertRate'
                    - $ref: '#/components/schemas/Cost'
                  - type: 'null'
                  description: By default, the model's own.
                  title: Decision
                reasons:
                  default: 0
                  description: Add up to this many reasons to each flagged row.
                  maximum: 100
                  minimum: 0
                  title: Reasons
                  type: integer
              required:
              - rows
              title: PredictRequest
              type: object
            example:
              rows:
              - months: 3
                support_calls: 4
                plan: basic
              decision:
                rule: threshold
                value: 0.2
          text/csv:
            schema:
              type: string
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key:
        - predict
      - {}
  /v2:
    get:
      tags:
      - open inference protocol
      summary: Describe Server
      description: 'The server''s name, version and extensions.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2

        ```'
      operationId: describe_server
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties: true
                type: object
                title: Response Describe Server
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      security:
      - key:
        - predict
      - {}
  /v2/health/live:
    get:
      tags:
      - open inference protocol
      summary: Server Live
      description: 'The process is alive.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/health/live

        ```'
      operationId: server_live
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: boolean
                type: object
                title: Response Server Live
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
  /v2/health/ready:
    get:
      tags:
      - open inference protocol
      summary: Server Ready
      description: 'The process reaches its database, or has models loaded.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/health/ready

        ```'
      operationId: server_ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                additionalProperties:
                  type: boolean
                type: object
                title: Response Server Ready
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
  /v2/models/{model}/infer:
    post:
      tags:
      - open inference protocol
      summary: Infer
      description: 'Score one tensor for each column, or one of all columns. Tensors may be binary.


        ```sh

        curl -X POST http://127.0.0.1:8000/v2/models/churn/infer --json ''{"inputs": [{"name": "months",
        "shape": [1], "datatype": "FP64", "data": [3]}, {"name": "support_calls", "shape": [1], "datatype":
        "FP64", "data": [4]}, {"name": "plan", "shape": [1], "datatype": "BYTES", "data": ["basic"]}]}''

        ```'
      operationId: infer
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
            example:
              inputs:
              - name: months
                shape:
                - 1
                datatype: FP64
                data:
                - 3
              - name: support_calls
                shape:
                - 1
                datatype: FP64
                data:
                - 4
              - name: plan
                shape:
                - 1
                datatype: BYTES
                data:
                - basic
      security:
      - key:
        - predict
      - {}
  /v2/models/{model}:
    get:
      tags:
      - open inference protocol
      summary: Describe Model
      description: 'The model''s versions, with an input for each of its columns and its outputs.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/models/churn

        ```'
      operationId: describe_model
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      security:
      - key:
        - predict
      - {}
  /v2/models/{model}/ready:
    get:
      tags:
      - open inference protocol
      summary: Model Ready
      description: 'Load the model, if it is not loaded yet.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/models/churn/ready

        ```'
      operationId: model_ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      security:
      - key:
        - predict
      - {}
  /v2/models/{model}/versions/{version}/infer:
    post:
      tags:
      - open inference protocol
      summary: Infer By Version
      description: 'Score one tensor for each column, or one of all columns. Tensors may be binary.


        ```sh

        curl -X POST http://127.0.0.1:8000/v2/models/churn/versions/1/infer --json ''{"inputs": [{"name":
        "months", "shape": [1], "datatype": "FP64", "data": [3]}, {"name": "support_calls", "shape": [1],
        "datatype": "FP64", "data": [4]}, {"name": "plan", "shape": [1], "datatype": "BYTES", "data":
        ["basic"]}], "parameters": {"threshold": 0.2}}''

        ```'
      operationId: infer_by_version
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: version
        in: path
        required: true
        schema:
          type: string
        example: '1'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
            example:
              inputs:
              - name: months
                shape:
                - 1
                datatype: FP64
                data:
                - 3
              - name: support_calls
                shape:
                - 1
                datatype: FP64
                data:
                - 4
              - name: plan
                shape:
                - 1
                datatype: BYTES
                data:
                - basic
              parameters:
                threshold: 0.2
      security:
      - key:
        - predict
      - {}
  /v2/models/{model}/versions/{version}:
    get:
      tags:
      - open inference protocol
      summary: Describe Model By Version
      description: 'The model''s versions, with an input for each of its columns and its outputs.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/models/churn/versions/1

        ```'
      operationId: describe_model_by_version
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: version
        in: path
        required: true
        schema:
          type: string
        example: '1'
      security:
      - key:
        - predict
      - {}
  /v2/models/{model}/versions/{version}/ready:
    get:
      tags:
      - open inference protocol
      summary: Model Ready By Version
      description: 'Load the model, if it is not loaded yet.


        ```sh

        curl -X GET http://127.0.0.1:8000/v2/models/churn/versions/1/ready

        ```'
      operationId: model_ready_by_version
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: version
        in: path
        required: true
        schema:
          type: string
        example: '1'
      security:
      - key:
        - predict
      - {}
  /v1/models/{model}/invocations:
    post:
      tags:
      - mlflow
      summary: Invoke
      description: 'Score `dataframe_split`, `dataframe_records`, `instances` or `inputs`, or CSV or Parquet.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/invocations --json ''{"dataframe_records":
        [{"months": 3, "support_calls": 4, "plan": "basic"}]}''

        ```'
      operationId: invoke
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema: {}
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error_code: BAD_REQUEST
                message: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
            example:
              dataframe_records:
              - months: 3
                support_calls: 4
                plan: basic
          text/csv:
            schema:
              type: string
      security:
      - key:
        - predict
      - {}
  /v1/models/{model}/health:
    get:
      tags:
      - mlflow
      summary: Model Health
      description: 'Load the model, if it is not loaded yet.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/health

        ```'
      operationId: model_health
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error_code: BAD_REQUEST
                message: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      security:
      - key:
        - predict
      - {}
  /v1/models/{model}/ping:
    get:
      tags:
      - mlflow
      summary: Ping
      description: 'Load the model, if it is not loaded yet.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/ping

        ```'
      operationId: ping
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error_code: BAD_REQUEST
                message: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      security:
      - key:
        - predict
      - {}
  /v1/models/{model}/version:
    get:
      tags:
      - mlflow
      summary: Server Version
      description: 'The version of Counterpoise.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/version

        ```'
      operationId: server_version
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        default:
          description: An error, as the protocol has it.
          content:
            application/json:
              example:
                error_code: BAD_REQUEST
                message: The cause, and what to do.
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      security:
      - key:
        - predict
      - {}
  /v1/datasets:
    post:
      tags:
      - datasets
      summary: Upload Dataset
      description: 'Store a CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, ARFF or KEEL file, gzipped
        or not.


        A zip archive of such files with the same columns is one table.

        Send it as the body, or as the part `file` of a form, whose other fields may hold the options.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/datasets?name=churn'' --data-binary @churn.csv

        ```'
      operationId: upload_dataset
      parameters:
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      - name: types
        in: query
        description: 'Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.'
        schema:
          type: string
      - name: separator
        in: query
        description: The character between cells.
        schema:
          pattern: ^[\t !#-~]$
          type: string
      - name: header
        in: query
        description: Whether the first row names the columns.
        schema:
          type: boolean
      - name: skip_rows
        in: query
        description: Lines above the table, such as titles.
        schema:
          minimum: 0
          type: integer
      - name: sheet
        in: query
        description: The name of the worksheet to read.
        schema:
          type: string
      - name: encoding
        in: query
        description: The text encoding, such as cp1252.
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark.
        schema:
          enum:
          - .
          - ','
          type: string
      - name: day_first
        in: query
        description: Whether 01/02/2024 is 1 February.
        schema:
          type: boolean
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999.
        schema:
          items:
            type: string
          type: array
      - name: placeholders
        in: query
        description: Whether an evident placeholder, such as -999, counts as missing.
        schema:
          default: true
          type: boolean
      - name: name
        in: query
        description: By default, the file's name.
        schema:
          maxLength: 255
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          type: string
        example: churn
      - name: reuse
        in: query
        description: If this file was uploaded with `reuse` and the same name and options before, answer
          200 with that dataset and store nothing.
        schema:
          default: false
          type: boolean
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '200':
          description: With `reuse`, the earlier dataset.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          text/csv:
            schema:
              type: string
            example: 'months,support_calls,plan,churn

              1,2,basic,yes

              8,3,plus,no

              15,2,family,no

              22,1,basic,no

              29,0,plus,no

              18,5,family,yes

              43,2,basic,no

              50,1,plus,no

              57,0,family,no

              4,3,basic,no

              17,4,plus,yes

              18,1,family,no

              25,0,basic,no

              32,3,plus,no

              39,2,family,no

              16,3,basic,yes

              53,0,plus,no

              60,3,family,no

              7,2,basic,no

              14,1,plus,no

              15,2,family,yes

              28,3,basic,no

              35,2,plus,no

              42,1,family,no

              49,0,basic,no

              14,5,plus,yes

              3,2,family,no

              10,1,basic,no

              17,0,plus,no

              24,3,family,no

              13,4,basic,yes

              38,1,plus,no

              45,0,family,no

              52,3,basic,no

              59,2,plus,no

              12,3,family,yes

              13,0,basic,no

              20,3,plus,no

              27,2,family,no

              34,1,basic,no

              11,2,plus,yes

              48,3,family,no

              55,2,basic,no

              2,1,plus,no

              9,0,family,no

              10,5,basic,yes

              23,2,plus,no

              30,1,family,no

              37,0,basic,no

              44,3,plus,no

              9,4,family,yes

              58,1,basic,no

              5,0,plus,no

              12,3,family,no

              19,2,basic,no

              8,3,plus,yes

              33,0,family,no

              40,3,basic,no

              47,2,plus,no

              54,1,family,no

              '
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key:
        - write
      - {}
    get:
      tags:
      - datasets
      summary: List Datasets
      description: 'Datasets, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/datasets

        ```'
      operationId: list_datasets
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Dataset_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/datasets/{id}:
    get:
      tags:
      - datasets
      summary: Read Dataset
      description: 'A dataset''s size, column types and warnings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/datasets/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    patch:
      tags:
      - datasets
      summary: Update Dataset
      description: 'Give columns other types. They are read again as they were written, the way the file
        was.


        Models and reports that were made from the dataset stay as they are.


        ```sh

        curl -X PATCH http://127.0.0.1:8000/v1/datasets/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5 --json ''{"types":
        {"support_calls": "number"}}''

        ```'
      operationId: update_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DatasetChanges'
            example:
              types:
                support_calls: number
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
    delete:
      tags:
      - datasets
      summary: Delete Dataset
      description: 'Delete the rows and free their space. Models and reports made from them are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/datasets/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_dataset
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/datasets/{id}/rows:
    get:
      tags:
      - datasets
      summary: Read Rows
      description: 'Stream the rows. `json` is a list of objects.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/datasets/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5/rows

        ```'
      operationId: read_rows
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      - name: format
        in: query
        required: false
        schema:
          enum:
          - csv
          - parquet
          - json
          - arrow
          type: string
          default: csv
          title: Format
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 9007199254740992
          description: Rows to skip.
          default: 0
          title: Offset
        description: Rows to skip.
      - name: limit
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 0
            exclusiveMaximum: 9007199254740992
          - type: 'null'
          description: By default, all rows.
          title: Limit
        description: By default, all rows.
      responses:
        '200':
          description: Successful Response
          content:
            text/csv; charset=utf-8: {}
            application/json: {}
            application/vnd.apache.parquet: {}
            application/vnd.apache.arrow.file: {}
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/datasets/{id}/target:
    get:
      tags:
      - datasets
      summary: Read Target
      description: 'The task that a column would set as the target, and its classes.


        ```sh

        curl -X GET ''http://127.0.0.1:8000/v1/datasets/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5/target?name=churn''

        ```'
      operationId: read_target
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      - name: name
        in: query
        required: true
        schema:
          type: string
          description: The column.
          title: Name
        description: The column.
        example: churn
      - name: task
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - classification
            - regression
            type: string
          - type: 'null'
          description: By default, inferred from the column.
          title: Task
        description: By default, inferred from the column.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Target'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/jobs:
    get:
      tags:
      - jobs
      summary: List Jobs
      description: 'Jobs, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/jobs

        ```'
      operationId: list_jobs
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: status
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - queued
            - running
            - succeeded
            - failed
            - cancelled
            type: string
          - type: 'null'
          title: Status
      - name: kind
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Kind
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Job_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Read Job
      description: 'A job''s progress, and in the end its result or error.


        ```sh

        curl -X GET ''http://127.0.0.1:8000/v1/jobs/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5?wait=120''

        ```'
      operationId: read_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - jobs
      summary: Delete Job
      description: 'Forget a job, stopping it if it runs. What it made is kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/jobs/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel Job
      description: 'Stop the work and store nothing of it. A job that has ended stays as it is.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/jobs/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5/cancel

        ```'
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/profiles:
    get:
      tags:
      - profiles
      summary: List Profiles
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/profiles

        ```'
      operationId: list_profiles
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - profiles
      summary: Create Profile
      description: 'Say why a table is hard, and recommend pipelines for it.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/profiles?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn"}''

        ```'
      operationId: create_profile
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ProfileRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/profiles/{id}:
    get:
      tags:
      - profiles
      summary: Read Profile
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/profiles/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_profile
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Profile'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - profiles
      summary: Delete Profile
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/profiles/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_profile
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models:
    post:
      tags:
      - models
      summary: Create Model
      description: 'Train the given pipeline, or search for the best one within the time budget.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/models?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn", "name": "churn", "pipeline": {"learner": {"name": "decision_tree"}}}''

        ```'
      operationId: create_model
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ModelRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              name: churn
              pipeline:
                learner:
                  name: decision_tree
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
    get:
      tags:
      - models
      summary: List Models
      description: 'Every version of every model, newest first.


        ```sh

        curl -X GET ''http://127.0.0.1:8000/v1/models?name=churn''

        ```'
      operationId: list_models
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Name
        example: churn
      - name: dataset_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Dataset Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ModelSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}:
    get:
      tags:
      - models
      summary: Read Model
      description: 'A model''s report. `model` is an id, `name:version`, `name:alias`, or a name alone.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn

        ```'
      operationId: read_model
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - models
      summary: Delete Model
      description: 'Delete one version; given a name alone, the live one. Its number is not used again.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/models/churn

        ```'
      operationId: delete_model
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/columns:
    get:
      tags:
      - models
      summary: Read Columns
      description: 'The columns that the model reads from a row.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/columns

        ```'
      operationId: read_columns
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Inputs'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/history:
    get:
      tags:
      - models
      summary: List Changes
      description: 'Every change to the versions, decisions and aliases of this model''s name, newest
        first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/history

        ```'
      operationId: list_changes
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Change_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/curve:
    get:
      tags:
      - decisions
      summary: Read Curve
      description: 'Precision, recall, alert rate and counts at each threshold, on held-out rows.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/curve

        ```'
      operationId: read_curve
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: prevalence
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: 'null'
          description: The positive class's share.
          title: Prevalence
        description: The positive class's share.
      - name: level
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: 'null'
          description: 'Regression: the value to pass.'
          title: Level
        description: 'Regression: the value to pass.'
      - name: side
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - above
            - below
            type: string
          - type: 'null'
          title: Side
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Curve'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/classes:
    get:
      tags:
      - decisions
      summary: List Classes
      description: 'Each class''s figures on held-out rows, under the default decision. Regression has
        none.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/classes

        ```'
      operationId: list_classes
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ClassFigures_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/decision:
    get:
      tags:
      - decisions
      summary: Read Decision
      description: 'The decision that predictions use unless they bring their own.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/decision

        ```'
      operationId: read_decision
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    put:
      tags:
      - decisions
      summary: Set Decision
      description: 'Move the default decision, and with it the model''s metrics. Nothing is retrained.


        The stored `prevalence` stays unless the rule gives one, or null for the upload''s own.


        ```sh

        curl -X PUT http://127.0.0.1:8000/v1/models/churn/decision --json ''{"rule": "cost", "false_positive":
        1, "false_negative": 5}''

        ```'
      operationId: set_decision
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDecision'
            example:
              rule: cost
              false_positive: 1
              false_negative: 5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Decision'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/decision/preview:
    post:
      tags:
      - decisions
      summary: Preview Decision
      description: 'What a rule would come to, and its metrics on held-out rows. Nothing changes.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/decision/preview --json ''{"rule": "min_recall",
        "value": 0.5}''

        ```'
      operationId: preview_decision
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/NewDecision'
            example:
              rule: min_recall
              value: 0.5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DecisionPreview'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/decisions:
    get:
      tags:
      - decisions
      summary: List Decisions
      description: 'Every default decision that the model has had, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/decisions

        ```'
      operationId: list_decisions
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_PastDecision_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/explain:
    post:
      tags:
      - explanations
      summary: Explain
      description: 'Each row''s score, split among the table''s own columns by their Shapley values.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/explain --json ''{"rows": [{"months": 3, "support_calls":
        4, "plan": "basic"}]}''

        ```'
      operationId: explain
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Explanation'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              additionalProperties: false
              properties:
                rows:
                  items:
                    additionalProperties: true
                    type: object
                  maxItems: 1000
                  title: Rows
                  type: array
                label:
                  anyOf:
                  - type: boolean
                  - type: integer
                  - type: number
                  - type: string
                  - type: 'null'
                  description: By default, the positive class.
                  title: Label
              required:
              - rows
              title: ExplainRequest
              type: object
            example:
              rows:
              - months: 3
                support_calls: 4
                plan: basic
      security:
      - key:
        - predict
      - {}
  /v1/models/{model}/importance:
    get:
      tags:
      - explanations
      summary: Read Importance
      description: 'How much each column moves the model''s scores overall.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/importance

        ```'
      operationId: read_importance
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Importance'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/rules:
    get:
      tags:
      - explanations
      summary: List Rules
      description: 'The rules of a decision tree, XCS or UCS, in the table''s own names and units.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/rules

        ```'
      operationId: list_rules
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReadableRule_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/aliases:
    get:
      tags:
      - registry
      summary: List Aliases
      description: 'The aliases of all the versions with this model''s name.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/aliases

        ```'
      operationId: list_aliases
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Alias_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/aliases/{alias}:
    put:
      tags:
      - registry
      summary: Set Alias
      description: 'Point the alias at a version. One that cannot be loaded is refused.


        ```sh

        curl -X PUT http://127.0.0.1:8000/v1/models/churn/aliases/production --json ''{"version": 1}''

        ```'
      operationId: set_alias
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: alias
        in: path
        required: true
        schema:
          type: string
          title: Alias
        example: production
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Promotion'
            example:
              version: 1
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
    delete:
      tags:
      - registry
      summary: Delete Alias
      description: 'Remove the alias. Its version is kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/models/churn/aliases/production

        ```'
      operationId: delete_alias
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: alias
        in: path
        required: true
        schema:
          type: string
          title: Alias
        example: production
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/aliases/{alias}/rollback:
    post:
      tags:
      - registry
      summary: Roll Back Alias
      description: 'Point the alias at the last version that it meant before, and that still exists.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/aliases/production/rollback

        ```'
      operationId: roll_back_alias
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: alias
        in: path
        required: true
        schema:
          type: string
          title: Alias
        example: production
      - name: leaving
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 1
          - type: 'null'
          description: The version that the alias is to leave. If it means another, nothing changes. A
            rollback that follows a rollback must give it.
          title: Leaving
        description: The version that the alias is to leave. If it means another, nothing changes. A rollback
          that follows a rollback must give it.
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Alias'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/lineage:
    get:
      tags:
      - registry
      summary: Read Lineage
      description: 'The data, seed, settings and library versions that the model came from.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/lineage

        ```'
      operationId: read_lineage
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Lineage'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/export:
    get:
      tags:
      - registry
      summary: Export Model
      description: 'The model under its current decision: its file, an estimator for joblib, or for MLflow.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/export --output churn.model

        ```'
      operationId: export_model
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: format
        in: query
        required: false
        schema:
          enum:
          - counterpoise
          - joblib
          - mlflow
          type: string
          default: counterpoise
          title: Format
      responses:
        '200':
          description: Successful Response
          content:
            application/octet-stream: {}
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/import:
    post:
      tags:
      - registry
      summary: Import Model
      description: 'Store an exported model as a new version. A pickle or joblib file is never loaded.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/models/import?name=churn'' --data-binary @churn.model

        ```'
      operationId: import_model
      parameters:
      - name: name
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: By default, the one that it was exported under. A name in use gets its next version.
          title: Name
        description: By default, the one that it was exported under. A name in use gets its next version.
        example: churn
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelSummary'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          application/octet-stream:
            schema:
              type: string
              format: binary
            example: churn.model
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/drift:
    post:
      tags:
      - monitoring
      summary: Check Drift
      description: 'Compare rows with the training rows: each column, and the share of the rare class.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/drift --json ''{"rows": [{"months": 3, "support_calls":
        4, "plan": "basic"}]}''

        ```'
      operationId: check_drift
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drift'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: types
        in: query
        description: 'Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.'
        schema:
          type: string
      - name: separator
        in: query
        description: The character between cells.
        schema:
          pattern: ^[\t !#-~]$
          type: string
      - name: header
        in: query
        description: Whether the first row names the columns.
        schema:
          type: boolean
      - name: skip_rows
        in: query
        description: Lines above the table, such as titles.
        schema:
          minimum: 0
          type: integer
      - name: sheet
        in: query
        description: The name of the worksheet to read.
        schema:
          type: string
      - name: encoding
        in: query
        description: The text encoding, such as cp1252.
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark.
        schema:
          enum:
          - .
          - ','
          type: string
      - name: day_first
        in: query
        description: Whether 01/02/2024 is 1 February.
        schema:
          type: boolean
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999.
        schema:
          items:
            type: string
          type: array
      - name: placeholders
        in: query
        description: Whether an evident placeholder, such as -999, counts as missing.
        schema:
          default: true
          type: boolean
      - name: threshold
        in: query
        description: Short for the rule `threshold` with this value.
        schema:
          maximum: 1
          minimum: 0
          type: number
      - name: level
        in: query
        description: 'Regression: the value whose passing is the event to decide on.'
        schema:
          type: number
      - name: decision
        in: query
        description: A decision as JSON, for a body that is a file.
        schema:
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              additionalProperties: false
              properties:
                rows:
                  description: Columns match by name; null is a missing value.
                  items:
                    additionalProperties: true
                    type: object
                  title: Rows
                  type: array
                decision:
                  anyOf:
                  - discriminator:
                      mapping:
                        alert_rate: '#/components/schemas/AlertRate'
                        cost: '#/components/schemas/Cost'
                        f_beta: '#/components/schemas/FBeta'
                        g_mean: '#/components/schemas/GMean'
                        min_precision: '#/components/schemas/MinPrecision'
                        min_recall: '#/components/schemas/MinRecall'
                        threshold: '#/components/schemas/Threshold'
                      propertyName: rule
                    oneOf:
                    - $ref: '#/components/schemas/FBeta'
                    - $ref: '#/components/schemas/Threshold'
                    - $ref: '#/components/schemas/GMean'
                    - $ref: '#/components/schemas/MinRecall'
                    - $ref: '#/components/schemas/MinPrecision'
                    - $ref: '#/components/schemas/AlertRate'
                    - $ref: '#/components/schemas/Cost'
                  - type: 'null'
                  description: By default, the model's own.
                  title: Decision
                reasons:
                  default: 0
                  description: Add up to this many reasons to each flagged row.
                  maximum: 100
                  minimum: 0
                  title: Reasons
                  type: integer
              required:
              - rows
              title: PredictRequest
              type: object
            example:
              rows:
              - months: 3
                support_calls: 4
                plan: basic
          text/csv:
            schema:
              type: string
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key:
        - read
      - {}
    get:
      tags:
      - monitoring
      summary: Read Drift
      description: 'Compare the events that this version answered in a stream with its training rows.


        ```sh

        curl -X GET ''http://127.0.0.1:8000/v1/models/churn/drift?stream=customers''

        ```'
      operationId: read_drift
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events from this time on.
          title: Since
        description: Only events from this time on.
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events before this time.
          title: Until
        description: Only events before this time.
      - name: period
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
          description: The length of a period, in the units of `label_delay`.
          title: Period
        description: The length of a period, in the units of `label_delay`.
      - name: stream
        in: query
        required: true
        schema:
          type: string
          description: The stream that holds the model's answers.
          title: Stream
        description: The stream that holds the model's answers.
        example: customers
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/StreamDrift'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/labels:
    post:
      tags:
      - monitoring
      summary: Post Labels
      description: 'Send scored rows again with the target column, empty where the truth is not known.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/models/churn/labels?name=churn'' --data-binary @later.csv

        ```'
      operationId: post_labels
      parameters:
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      - name: model
        in: path
        required: true
        schema:
          type: string
        example: churn
      - name: types
        in: query
        description: 'Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.'
        schema:
          type: string
      - name: separator
        in: query
        description: The character between cells.
        schema:
          pattern: ^[\t !#-~]$
          type: string
      - name: header
        in: query
        description: Whether the first row names the columns.
        schema:
          type: boolean
      - name: skip_rows
        in: query
        description: Lines above the table, such as titles.
        schema:
          minimum: 0
          type: integer
      - name: sheet
        in: query
        description: The name of the worksheet to read.
        schema:
          type: string
      - name: encoding
        in: query
        description: The text encoding, such as cp1252.
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark.
        schema:
          enum:
          - .
          - ','
          type: string
      - name: day_first
        in: query
        description: Whether 01/02/2024 is 1 February.
        schema:
          type: boolean
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999.
        schema:
          items:
            type: string
          type: array
      - name: placeholders
        in: query
        description: Whether an evident placeholder, such as -999, counts as missing.
        schema:
          default: true
          type: boolean
      - name: threshold
        in: query
        description: Short for the rule `threshold` with this value.
        schema:
          maximum: 1
          minimum: 0
          type: number
      - name: level
        in: query
        description: 'Regression: the value whose passing is the event to decide on.'
        schema:
          type: number
      - name: decision
        in: query
        description: A decision as JSON, for a body that is a file.
        schema:
          type: string
      - name: id
        in: query
        description: A column that identifies a row. Without it, a row is known by its values.
        schema:
          pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          type: string
      - name: complete
        in: query
        description: Vouch that no row was left out for its score or its label.
        schema:
          default: false
          type: boolean
      - name: unlabelled
        in: query
        description: 'What a row without a label is: `unknown`; `ordinary`, where only rare rows get reported;
          or `random`, where a random few of each decision''s rows were labelled.'
        schema:
          default: unknown
          enum:
          - unknown
          - ordinary
          - random
          type: string
      - name: name
        in: query
        description: Such as the file's.
        schema:
          maxLength: 255
          pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          type: string
        example: churn
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PostedLabels'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      requestBody:
        required: true
        content:
          text/csv:
            schema:
              type: string
            example: 'months,support_calls,plan,churn

              1.5,2,basic,yes

              8.5,3,plus,no

              15.5,2,family,no

              22.5,1,basic,no

              29.5,0,plus,no

              18.5,5,family,yes

              43.5,2,basic,no

              50.5,1,plus,no

              57.5,0,family,no

              4.5,3,basic,no

              17.5,4,plus,yes

              18.5,1,family,no

              25.5,0,basic,no

              32.5,3,plus,no

              39.5,2,family,no

              16.5,3,basic,yes

              53.5,0,plus,no

              60.5,3,family,no

              7.5,2,basic,no

              14.5,1,plus,no

              15.5,2,family,yes

              28.5,3,basic,no

              35.5,2,plus,no

              42.5,1,family,no

              49.5,0,basic,no

              14.5,5,plus,yes

              3.5,2,family,no

              10.5,1,basic,no

              17.5,0,plus,no

              24.5,3,family,no

              13.5,4,basic,yes

              38.5,1,plus,no

              45.5,0,family,no

              52.5,3,basic,no

              59.5,2,plus,no

              12.5,3,family,yes

              13.5,0,basic,no

              20.5,3,plus,no

              27.5,2,family,no

              34.5,1,basic,no

              11.5,2,plus,yes

              48.5,3,family,no

              55.5,2,basic,no

              2.5,1,plus,no

              9.5,0,family,no

              10.5,5,basic,yes

              23.5,2,plus,no

              30.5,1,family,no

              37.5,0,basic,no

              44.5,3,plus,no

              9.5,4,family,yes

              58.5,1,basic,no

              5.5,0,plus,no

              12.5,3,family,no

              19.5,2,basic,no

              8.5,3,plus,yes

              33.5,0,family,no

              40.5,3,basic,no

              47.5,2,plus,no

              54.5,1,family,no

              '
          application/json:
            schema:
              additionalProperties: false
              properties:
                rows:
                  description: Columns match by name; null is a missing value.
                  items:
                    additionalProperties: true
                    type: object
                  title: Rows
                  type: array
                decision:
                  anyOf:
                  - discriminator:
                      mapping:
                        alert_rate: '#/components/schemas/AlertRate'
                        cost: '#/components/schemas/Cost'
                        f_beta: '#/components/schemas/FBeta'
                        g_mean: '#/components/schemas/GMean'
                        min_precision: '#/components/schemas/MinPrecision'
                        min_recall: '#/components/schemas/MinRecall'
                        threshold: '#/components/schemas/Threshold'
                      propertyName: rule
                    oneOf:
                    - $ref: '#/components/schemas/FBeta'
                    - $ref: '#/components/schemas/Threshold'
                    - $ref: '#/components/schemas/GMean'
                    - $ref: '#/components/schemas/MinRecall'
                    - $ref: '#/components/schemas/MinPrecision'
                    - $ref: '#/components/schemas/AlertRate'
                    - $ref: '#/components/schemas/Cost'
                  - type: 'null'
                  description: By default, the model's own.
                  title: Decision
                reasons:
                  default: 0
                  description: Add up to this many reasons to each flagged row.
                  maximum: 100
                  minimum: 0
                  title: Reasons
                  type: integer
              required:
              - rows
              title: PredictRequest
              type: object
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key:
        - write
      - {}
    get:
      tags:
      - monitoring
      summary: List Labels
      description: 'The posts of labels for this version, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/labels

        ```'
      operationId: list_labels
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Labels_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/labels/{id}:
    delete:
      tags:
      - monitoring
      summary: Delete Labels
      description: 'Take a post of labels back.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/models/churn/labels/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_labels
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/performance:
    get:
      tags:
      - monitoring
      summary: Read Performance
      description: 'Precision, recall and the other metrics on the posted labels, or on a stream''s.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/performance

        ```'
      operationId: read_performance
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only labels posted, or a stream's events, from then on.
          title: Since
        description: Only labels posted, or a stream's events, from then on.
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events before this time.
          title: Until
        description: Only events before this time.
      - name: period
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
          description: The length of a period, in the units of `label_delay`.
          title: Period
        description: The length of a period, in the units of `label_delay`.
      - name: label_delay
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            minimum: 0
          - type: 'null'
          description: By default, the stream's.
          title: Label Delay
        description: By default, the stream's.
      - name: as_of
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: The time by which labels are due. By default, that of the newest event.
          title: As Of
        description: The time by which labels are due. By default, that of the newest event.
      - name: stream
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: Take the answers and labels from this stream, not from posts.
          title: Stream
        description: Take the answers and labels from this stream, not from posts.
      - name: unlabelled
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - unknown
            - ordinary
            - random
            type: string
          - type: 'null'
          description: 'What a row without a label is: `unknown`; `ordinary`, where only rare rows get
            reported; or `random`, where a random few of each decision''s rows were labelled. By default,
            as each post said.'
          title: Unlabelled
        description: 'What a row without a label is: `unknown`; `ordinary`, where only rare rows get reported;
          or `random`, where a random few of each decision''s rows were labelled. By default, as each
          post said.'
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                anyOf:
                - $ref: '#/components/schemas/StreamPerformance'
                - $ref: '#/components/schemas/Performance'
                title: Response Read Performance
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/refit:
    post:
      tags:
      - monitoring
      summary: Refit
      description: 'Fit the threshold or the calibration to the posted labels. Nothing is retrained.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/models/churn/refit --json ''{"what": "threshold", "decision":
        {"rule": "f_beta", "beta": 2}}''

        ```'
      operationId: refit
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RefitRequest'
            example:
              what: threshold
              decision:
                rule: f_beta
                beta: 2
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Refitted'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/streams:
    post:
      tags:
      - streams
      summary: Create Stream
      description: 'Start a stream with a dataset''s columns and rows.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/streams --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn", "name": "customers", "time": "months"}''

        ```'
      operationId: create_stream
      parameters:
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/StreamRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              name: customers
              time: months
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stream'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
    get:
      tags:
      - streams
      summary: List Streams
      description: 'Streams, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/streams

        ```'
      operationId: list_streams
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Stream_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/streams/{name}/events:
    post:
      tags:
      - streams
      summary: Append Events
      description: 'Add events. A row with only the `id` and the target sets or corrects that event''s
        label.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/streams/customers/events --json ''{"rows": [{"months": 3,
        "support_calls": 4, "plan": "basic"}]}''

        ```'
      operationId: append_events
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Appended'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
        example: customers
      - name: types
        in: query
        description: 'Column types that replace the inferred ones, as JSON: `{"zip": "category"}`.'
        schema:
          type: string
      - name: separator
        in: query
        description: The character between cells.
        schema:
          pattern: ^[\t !#-~]$
          type: string
      - name: header
        in: query
        description: Whether the first row names the columns.
        schema:
          type: boolean
      - name: skip_rows
        in: query
        description: Lines above the table, such as titles.
        schema:
          minimum: 0
          type: integer
      - name: sheet
        in: query
        description: The name of the worksheet to read.
        schema:
          type: string
      - name: encoding
        in: query
        description: The text encoding, such as cp1252.
        schema:
          type: string
      - name: decimal
        in: query
        description: The decimal mark.
        schema:
          enum:
          - .
          - ','
          type: string
      - name: day_first
        in: query
        description: Whether 01/02/2024 is 1 February.
        schema:
          type: boolean
      - name: missing
        in: query
        description: Further spellings of a missing value, such as -999.
        schema:
          items:
            type: string
          type: array
      - name: placeholders
        in: query
        description: Whether an evident placeholder, such as -999, counts as missing.
        schema:
          default: true
          type: boolean
      - name: unknown_ids
        in: query
        description: What to do about a label whose event the stream lacks.
        schema:
          default: refuse
          enum:
          - refuse
          - skip
          type: string
      requestBody:
        required: true
        content:
          application/json:
            schema:
              additionalProperties: false
              properties:
                rows:
                  description: Events, or an `id` and a label for each.
                  items:
                    additionalProperties: true
                    type: object
                  title: Rows
                  type: array
              required:
              - rows
              title: EventRows
              type: object
            example:
              rows:
              - months: 3
                support_calls: 4
                plan: basic
          text/csv:
            schema:
              type: string
          multipart/form-data:
            schema:
              type: object
              required:
              - file
              properties:
                file:
                  type: string
                  format: binary
          application/octet-stream:
            schema:
              type: string
              format: binary
      security:
      - key:
        - write
      - {}
    get:
      tags:
      - streams
      summary: Read Events
      description: 'The events in order of arrival, each with its latest label and its first answer.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/streams/customers/events

        ```'
      operationId: read_events
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events from this time on.
          title: Since
        description: Only events from this time on.
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events before this time.
          title: Until
        description: Only events before this time.
      - name: format
        in: query
        required: false
        schema:
          enum:
          - csv
          - parquet
          - json
          - arrow
          type: string
          default: csv
          title: Format
      - name: limit
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            minimum: 0
            exclusiveMaximum: 9007199254740992
          - type: 'null'
          description: By default, all events.
          title: Limit
        description: By default, all events.
      responses:
        '200':
          description: Successful Response
          content:
            text/csv; charset=utf-8: {}
            application/json: {}
            application/vnd.apache.parquet: {}
            application/vnd.apache.arrow.file: {}
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - streams
      summary: Erase Events
      description: 'Delete one entity''s events from the database, and from every server''s memory.


        ```sh

        curl -X DELETE ''http://127.0.0.1:8000/v1/streams/customers/events?column=plan&value=family''

        ```'
      operationId: erase_events
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      - name: column
        in: query
        required: true
        schema:
          type: array
          items:
            type: string
          minItems: 1
          description: The column that names it. Repeat this for each of its roles.
          title: Column
        description: The column that names it. Repeat this for each of its roles.
        example:
        - plan
      - name: value
        in: query
        required: true
        schema:
          type: string
          minLength: 1
          description: The card, patient or event to forget.
          title: Value
        description: The card, patient or event to forget.
        example: family
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Erased'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/streams/{name}/snapshots:
    post:
      tags:
      - streams
      summary: Create Snapshot
      description: 'Make a dataset of the events whose labels are due, to train on.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/streams/customers/snapshots --json ''{"label_delay": 3}''

        ```'
      operationId: create_snapshot
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/SnapshotRequest'
              default: {}
            example:
              label_delay: 3
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Dataset'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/streams/{name}/activity:
    get:
      tags:
      - streams
      summary: Read Activity
      description: 'The events, alerts and labels of each period.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/streams/customers/activity

        ```'
      operationId: read_activity
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events from this time on.
          title: Since
        description: Only events from this time on.
      - name: until
        in: query
        required: false
        schema:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          description: Only events before this time.
          title: Until
        description: Only events before this time.
      - name: period
        in: query
        required: false
        schema:
          anyOf:
          - type: number
            exclusiveMinimum: 0
          - type: 'null'
          description: The length of a period, in the units of `label_delay`.
          title: Period
        description: The length of a period, in the units of `label_delay`.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Activity'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/streams/{name}:
    get:
      tags:
      - streams
      summary: Read Stream
      description: 'A stream''s columns, and how many events and labels it holds.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/streams/customers

        ```'
      operationId: read_stream
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Stream'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - streams
      summary: Delete Stream
      description: 'Delete the stream with its events, labels and answers. Datasets and models are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/streams/customers

        ```'
      operationId: delete_stream
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          title: Name
        example: customers
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/retrain:
    post:
      tags:
      - models
      summary: Retrain Model
      description: 'Repeat the model''s request on newer rows, and compare the result with the live version.


        The job''s result is the new version. Its lineage holds the comparison, as `retraining`.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/models/churn/retrain?wait=120'' --json ''{"stream": "customers",
        "alias": "production"}''

        ```'
      operationId: retrain_model
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/RetrainRequest'
            example:
              stream: customers
              alias: production
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/batches:
    get:
      tags:
      - batches
      summary: List Batches
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/batches

        ```'
      operationId: list_batches
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - batches
      summary: Create Batch
      description: 'Score a dataset into a new one, and check it for drift.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/batches?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "model": "churn", "keep": ["plan"]}''

        ```'
      operationId: create_batch
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/BatchRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              model: churn
              keep:
              - plan
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/batches/{id}:
    get:
      tags:
      - batches
      summary: Read Batch
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/batches/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_batch
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Batch'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - batches
      summary: Delete Batch
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/batches/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_batch
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/resamplings:
    get:
      tags:
      - resamplings
      summary: List Resamplings
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/resamplings

        ```'
      operationId: list_resamplings
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - resamplings
      summary: Create Resampling
      description: 'Resample a dataset into a new one, whose rows say where they came from.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/resamplings?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn", "resampler": {"name": "smote", "params": {"k": 5, "ratio": 1.0}}, "seed": 0}''

        ```'
      operationId: create_resampling
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ResamplingRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              resampler:
                name: smote
                params:
                  k: 5
                  ratio: 1.0
              seed: 0
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/resamplings/{id}:
    get:
      tags:
      - resamplings
      summary: Read Resampling
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/resamplings/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_resampling
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Resampling'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - resamplings
      summary: Delete Resampling
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/resamplings/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_resampling
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/outliers:
    get:
      tags:
      - outliers
      summary: List Outliers
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/outliers

        ```'
      operationId: list_outliers
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - outliers
      summary: Create Outliers
      description: 'Rank the rows that are unusual for their own class or, with no `target`, for the table.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/outliers?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn", "method": "ecodb"}''

        ```'
      operationId: create_outliers
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/OutliersRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              method: ecodb
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/outliers/{id}:
    get:
      tags:
      - outliers
      summary: Read Outliers
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/outliers/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_outliers
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Outliers'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - outliers
      summary: Delete Outliers
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/outliers/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_outliers
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/labellings:
    get:
      tags:
      - labellings
      summary: List Labellings
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/labellings

        ```'
      operationId: list_labellings
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - labellings
      summary: Create Labelling
      description: 'List the unlabelled rows that are most worth labelling next.


        Send the answers back in `labels` to get the next round. The dataset itself never changes.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/labellings?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "target": "churn", "top": 5}''

        ```'
      operationId: create_labelling
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/LabellingRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              top: 5
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/labellings/{id}:
    get:
      tags:
      - labellings
      summary: Read Labelling
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/labellings/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_labelling
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Labelling'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - labellings
      summary: Delete Labelling
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/labellings/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_labelling
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/comparisons:
    get:
      tags:
      - comparisons
      summary: List Comparisons
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/comparisons

        ```'
      operationId: list_comparisons
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - comparisons
      summary: Create Comparison
      description: 'Score pipelines on shared folds of each dataset, and test their differences.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/comparisons?wait=120'' --json ''{"dataset_ids": ["5f0c2a7e9b1d4c38a6e4d2b07c91f3a5"],
        "target": "churn", "pipelines": [{"learner": {"name": "decision_tree"}}, {"resampler": {"name":
        "smote", "params": {"k": 5, "ratio": 1.0}}, "learner": {"name": "decision_tree"}}]}''

        ```'
      operationId: create_comparison
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ComparisonRequest'
            example:
              dataset_ids:
              - 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              target: churn
              pipelines:
              - learner:
                  name: decision_tree
              - resampler:
                  name: smote
                  params:
                    k: 5
                    ratio: 1.0
                learner:
                  name: decision_tree
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/comparisons/{id}:
    get:
      tags:
      - comparisons
      summary: Read Comparison
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/comparisons/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_comparison
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Comparison'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - comparisons
      summary: Delete Comparison
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/comparisons/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_comparison
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/evaluations:
    get:
      tags:
      - evaluations
      summary: List Evaluations
      description: 'The stored results, newest first and without their findings.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/evaluations

        ```'
      operationId: list_evaluations
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: source_id
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Source Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    post:
      tags:
      - evaluations
      summary: Create Evaluation
      description: 'Judge models on a labelled dataset: overall, by segment and against each other.


        ```sh

        curl -X POST ''http://127.0.0.1:8000/v1/evaluations?wait=120'' --json ''{"dataset_id": "5f0c2a7e9b1d4c38a6e4d2b07c91f3a5",
        "models": ["churn"], "by": ["plan"]}''

        ```'
      operationId: create_evaluation
      parameters:
      - name: wait
        in: query
        required: false
        schema:
          type: number
          maximum: 86400
          minimum: 0
          description: Hold the reply until the job ends, for at most this many seconds.
          examples:
          - 60
          default: 0
          title: Wait
        description: Hold the reply until the job ends, for at most this many seconds.
        example: 120
      - name: Idempotency-Key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[ -~]{1,255}$
          - type: 'null'
          description: Any unique text. For a day, the same request under it acts only once.
          title: Idempotency-Key
        description: Any unique text. For a day, the same request under it acts only once.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/EvaluationRequest'
            example:
              dataset_id: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
              models:
              - churn
              by:
              - plan
      responses:
        '200':
          description: The job has ended.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '202':
          description: The job is queued or running.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/evaluations/{id}:
    get:
      tags:
      - evaluations
      summary: Read Evaluation
      description: 'One result in full.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/evaluations/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_evaluation
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Evaluation'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - evaluations
      summary: Delete Evaluation
      description: 'Delete the result. Datasets are kept.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/evaluations/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: delete_evaluation
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - write
      - {}
  /v1/models/{model}/evaluations:
    get:
      tags:
      - evaluations
      summary: List Model Evaluations
      description: 'The evaluations that judged this version, newest first.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/evaluations

        ```'
      operationId: list_model_evaluations
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_ReportSummary_'
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/models/{model}/document:
    get:
      tags:
      - evaluations
      summary: Read Document
      description: 'One HTML file for whoever must approve the model: its data, tests, lineage and audit
        log.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/models/churn/document

        ```'
      operationId: read_document
      parameters:
      - name: model
        in: path
        required: true
        schema:
          type: string
          title: Model
        example: churn
      - name: evaluation
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          description: The test to show. By default, the latest.
          title: Evaluation
        description: The test to show. By default, the latest.
      responses:
        '200':
          description: Successful Response
          content:
            text/html:
              schema:
                type: string
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '409':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Conflict
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/me:
    get:
      tags:
      - keys
      summary: Read Identity
      description: 'The project that this request sees, and what it may do there.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/me

        ```'
      operationId: read_identity
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Identity'
        '401':
          description: Unauthorized
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '403':
          description: Forbidden
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - predict
      - {}
  /v1/keys:
    post:
      tags:
      - keys
      summary: Create Key
      description: 'Make a key for the caller''s project. Only its hash is stored.


        ```sh

        curl -X POST http://127.0.0.1:8000/v1/keys --json ''{"name": "checkout", "scope": "predict"}''

        ```'
      operationId: create_key
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/KeyRequest'
            example:
              name: checkout
              scope: predict
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/NewKey'
        '401':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Unauthorized
        '403':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Forbidden
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        '413':
          description: The body is too large.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
      - {}
    get:
      tags:
      - keys
      summary: List Keys
      description: 'The project''s keys, newest first, revoked ones too.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/keys

        ```'
      operationId: list_keys
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Key_'
        '401':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Unauthorized
        '403':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Forbidden
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
      - {}
  /v1/keys/{id}:
    get:
      tags:
      - keys
      summary: Read Key
      description: 'A key''s name and scope.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/keys/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: read_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Key'
        '401':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Unauthorized
        '403':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Forbidden
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
      - {}
    delete:
      tags:
      - keys
      summary: Revoke Key
      description: 'Every server process refuses the key within a second.


        ```sh

        curl -X DELETE http://127.0.0.1:8000/v1/keys/5f0c2a7e9b1d4c38a6e4d2b07c91f3a5

        ```'
      operationId: revoke_key
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          title: Id
        example: 5f0c2a7e9b1d4c38a6e4d2b07c91f3a5
      responses:
        '204':
          description: Successful Response
        '401':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Unauthorized
        '403':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Forbidden
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - admin
      - {}
  /v1/methods:
    get:
      tags:
      - methods
      summary: List Methods
      description: 'Every resampler and learner, with its parameters.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/methods

        ```'
      operationId: list_methods
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      - name: kind
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - resampler
            - learner
            type: string
          - type: 'null'
          title: Kind
      - name: task
        in: query
        required: false
        schema:
          anyOf:
          - enum:
            - classification
            - regression
            type: string
          - type: 'null'
          title: Task
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Method_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/samples:
    get:
      tags:
      - samples
      summary: List Samples
      description: 'Generated tables to try the service on.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/samples

        ```'
      operationId: list_samples
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          description: The most items to return.
          default: 100
          title: Limit
        description: The most items to return.
      - name: offset
        in: query
        required: false
        schema:
          type: integer
          minimum: 0
          exclusiveMaximum: 2147483648
          description: Items to skip.
          default: 0
          title: Offset
        description: Items to skip.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Page_Sample_'
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /v1/samples/{sample}:
    get:
      tags:
      - samples
      summary: Read Sample
      description: 'The table as CSV, the same every time. Nothing is stored until it is uploaded.


        ```sh

        curl -X GET http://127.0.0.1:8000/v1/samples/payments

        ```'
      operationId: read_sample
      parameters:
      - name: sample
        in: path
        required: true
        schema:
          type: string
          title: Sample
        example: payments
      responses:
        '200':
          description: Successful Response
          content:
            text/csv: {}
        '404':
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
          description: Not Found
        '422':
          description: The request cannot be used as given.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
  /health:
    get:
      tags:
      - service
      summary: Health
      description: 'The process is alive.


        ```sh

        curl -X GET http://127.0.0.1:8000/health

        ```'
      operationId: health
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Health'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /ready:
    get:
      tags:
      - service
      summary: Ready
      description: 'The process can serve: it reaches its database, or has models loaded.


        ```sh

        curl -X GET http://127.0.0.1:8000/ready

        ```'
      operationId: ready
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
        '503':
          description: Service Unavailable
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
  /metrics:
    get:
      tags:
      - service
      summary: Read Metrics
      description: 'The server''s requests, and the project''s scored rows, jobs and streams, for Prometheus.


        ```sh

        curl -X GET http://127.0.0.1:8000/metrics

        ```'
      operationId: read_metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
        default:
          description: Any other error.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/Problem'
      security:
      - key:
        - read
      - {}
components:
  schemas:
    Activity:
      properties:
        period:
          type: number
          title: Period
        periods:
          items:
            $ref: '#/components/schemas/PeriodActivity'
          type: array
          title: Periods
      type: object
      required:
      - period
      - periods
      title: Activity
      description: A stream's events, alerts and labels, by the time of the event.
    AlertRate:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        rule:
          type: string
          const: alert_rate
          title: Rule
          default: alert_rate
        value:
          type: number
          maximum: 1.0
          minimum: 0.0
          title: Value
          description: The share of rows to flag.
      additionalProperties: false
      type: object
      required:
      - value
      title: AlertRate
      description: Flag the share `value` of the rows, the likeliest first.
    AlertShare:
      properties:
        training:
          type: number
          title: Training
        value:
          type: number
          title: Value
        has_changed:
          type: boolean
          title: Has Changed
      type: object
      required:
      - training
      - value
      - has_changed
      title: AlertShare
      description: The share of rows that are flagged.
    Alias:
      properties:
        name:
          type: string
          title: Name
        alias:
          type: string
          title: Alias
        version:
          type: integer
          title: Version
        earlier:
          items:
            type: integer
          type: array
          title: Earlier
          description: What it meant before. A rollback takes the last.
        moved_at:
          type: string
          format: date-time
          title: Moved At
        left:
          anyOf:
          - type: integer
          - type: 'null'
          title: Left
          description: 'In the reply to a move: what it meant.'
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - name
      - alias
      - version
      - earlier
      - moved_at
      - warning_details
      title: Alias
      description: A movable name for one version, used as `name:alias`.
    Analysis:
      properties:
        metric:
          type: string
          title: Metric
        verdict:
          type: string
          title: Verdict
        ranks:
          additionalProperties:
            type: number
          type: object
          title: Ranks
          description: Mean ranks over the datasets, the best first.
        means:
          additionalProperties:
            type: number
          type: object
          title: Means
          description: Mean scores over the datasets.
        friedman:
          $ref: '#/components/schemas/Friedman'
        tests:
          items:
            $ref: '#/components/schemas/PairTest'
          type: array
          title: Tests
        scores:
          items:
            $ref: '#/components/schemas/Score'
          type: array
          title: Scores
      type: object
      required:
      - metric
      - verdict
      - ranks
      - means
      - friedman
      - tests
      - scores
      title: Analysis
      description: The scores under one metric, and what follows from them.
    Appended:
      properties:
        n_rows:
          type: integer
          title: N Rows
        n_added:
          type: integer
          title: N Added
          description: New events.
        n_known:
          type: integer
          title: N Known
          description: Rows whose `id` the stream had already.
        n_labelled:
          type: integer
          title: N Labelled
          description: Events that got their first label.
        n_corrected:
          type: integer
          title: N Corrected
          description: Events whose label changed.
        n_skipped:
          type: integer
          title: N Skipped
          description: Labels whose event the stream lacks.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - n_rows
      - n_added
      - n_known
      - n_labelled
      - n_corrected
      - n_skipped
      - warnings
      - warning_details
      title: Appended
      description: What became of the rows. All of it is stored by the time this is answered.
    BadRow:
      properties:
        row:
          type: integer
          title: Row
          description: Counted from 1, without the header.
        error:
          type: string
          title: Error
      type: object
      required:
      - row
      - error
      title: BadRow
    Batch:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        n_rows:
          type: integer
          title: N Rows
          default: 0
        n_flagged:
          type: integer
          title: N Flagged
          description: Rows given the positive class, or an alert.
          default: 0
        n_by_label:
          additionalProperties:
            type: integer
          type: object
          title: N By Label
          description: Rows given each class.
        n_returned:
          anyOf:
          - type: integer
          - type: 'null'
          title: N Returned
          description: The rows of the result.
        n_bad_rows:
          type: integer
          title: N Bad Rows
          default: 0
        bad_rows:
          items:
            $ref: '#/components/schemas/BadRow'
          type: array
          title: Bad Rows
          description: The first 1,000.
        decision:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Decision
        drift:
          anyOf:
          - $ref: '#/components/schemas/Drift'
          - type: 'null'
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        dataset_id:
          type: string
          title: Dataset Id
          description: The scored rows, in their order or by rank.
        model:
          type: string
          title: Model
          description: The id of the version that scored them.
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - dataset_id
      - model
      - warning_details
      title: Batch
      description: What scoring a dataset found, and the dataset that it made.
    BatchRequest:
      properties:
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        only_flagged:
          type: boolean
          title: Only Flagged
          description: Return only the flagged rows.
          default: false
        top:
          anyOf:
          - $ref: '#/components/schemas/Top'
          - type: integer
          - type: 'null'
          description: Return only the rows that rank highest, in the order of rank.
        reasons:
          type: integer
          maximum: 100.0
          minimum: 0.0
          title: Reasons
          description: Add up to this many reasons to each flagged row.
          default: 0
        model:
          type: string
          title: Model
          description: An id, a name, `name:version` or `name:alias`.
        keep:
          items:
            type: string
          type: array
          title: Keep
          description: Columns to copy into the result.
        decision:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/FBeta'
            - $ref: '#/components/schemas/Threshold'
            - $ref: '#/components/schemas/GMean'
            - $ref: '#/components/schemas/MinRecall'
            - $ref: '#/components/schemas/MinPrecision'
            - $ref: '#/components/schemas/AlertRate'
            - $ref: '#/components/schemas/Cost'
            discriminator:
              propertyName: rule
              mapping:
                alert_rate: '#/components/schemas/AlertRate'
                cost: '#/components/schemas/Cost'
                f_beta: '#/components/schemas/FBeta'
                g_mean: '#/components/schemas/GMean'
                min_precision: '#/components/schemas/MinPrecision'
                min_recall: '#/components/schemas/MinRecall'
                threshold: '#/components/schemas/Threshold'
          - type: 'null'
          title: Decision
          description: By default, the model's own.
      additionalProperties: false
      type: object
      required:
      - dataset_id
      - model
      title: BatchRequest
      description: A request to score every row of a dataset.
    BeforeAfter:
      properties:
        before:
          $ref: '#/components/schemas/Projection'
        after:
          $ref: '#/components/schemas/Projection'
      type: object
      required:
      - before
      - after
      title: BeforeAfter
      description: A table and its resampled form on the same axes.
    CalibrationBin:
      properties:
        n_rows:
          type: integer
          title: N Rows
        predicted:
          type: number
          title: Predicted
        observed:
          $ref: '#/components/schemas/Estimate'
      type: object
      required:
      - n_rows
      - predicted
      - observed
      title: CalibrationBin
      description: 'Rows with like predictions: their mean probability or value, and what came true.'
    Change:
      properties:
        number:
          type: integer
          title: Number
        created_at:
          type: string
          format: date-time
          title: Created At
        by:
          anyOf:
          - type: string
          - type: 'null'
          title: By
          description: The name of the API key. Null where none was needed, or before changes were recorded.
        action:
          type: string
          enum:
          - added
          - trained
          - imported
          - recalibrated
          - held_back
          - released
          - decided
          - refitted
          - promoted
          - rolled_back
          - unaliased
          - deleted
          title: Action
        name:
          type: string
          title: Name
        version:
          type: integer
          title: Version
          description: The version that it happened to.
        alias:
          anyOf:
          - type: string
          - type: 'null'
          title: Alias
        left:
          anyOf:
          - type: integer
          - type: 'null'
          title: Left
          description: The version that the alias, or the name, meant before.
        decision:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Decision
      type: object
      required:
      - number
      - created_at
      - by
      - action
      - name
      - version
      - alias
      - left
      - decision
      title: Change
      description: One entry in the audit log of a name.
    Choice:
      properties:
        target:
          anyOf:
          - type: string
          - type: 'null'
          title: Target
        task:
          anyOf:
          - type: string
            enum:
            - classification
            - regression
          - type: 'null'
          title: Task
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: The columns that are unticked.
      additionalProperties: false
      type: object
      title: Choice
      description: What the web page is set to on a dataset. A request for work states its own.
    ClassFigures:
      properties:
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Label
        n_rows:
          type: integer
          title: N Rows
          description: The held-out rows of this class.
        precision:
          $ref: '#/components/schemas/Estimate'
        recall:
          $ref: '#/components/schemas/Estimate'
        f1:
          $ref: '#/components/schemas/Estimate'
        average_precision:
          $ref: '#/components/schemas/Estimate'
      type: object
      required:
      - label
      - n_rows
      - precision
      - recall
      - f1
      - average_precision
      title: ClassFigures
      description: One class against the rest, on held-out rows.
    Column:
      properties:
        name:
          type: string
          title: Name
        type:
          type: string
          enum:
          - number
          - integer
          - boolean
          - category
          - text
          - datetime
          - id
          title: Type
        n_missing:
          type: integer
          title: N Missing
          default: 0
        decimal:
          anyOf:
          - type: string
            enum:
            - .
            - ','
          - type: 'null'
          title: Decimal
          description: The decimal mark, where the upload had to settle what 1,234 means.
        grouped:
          type: boolean
          title: Grouped
          description: Whether the other mark separates thousands.
          default: false
        day_first:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Day First
          description: Whether 01/02/2024 is 1 February.
        missing:
          items:
            type: string
          type: array
          title: Missing
          description: Spellings of a missing value beyond the usual ones.
        mostly:
          anyOf:
          - type: string
            enum:
            - number
            - datetime
          - type: 'null'
          title: Mostly
          description: What a column kept as text holds, apart from a few stray words.
        limits:
          type: boolean
          title: Limits
          description: Whether the upload had limits such as <20.
          default: false
        clock:
          anyOf:
          - type: string
            enum:
            - hours
            - minutes
          - type: 'null'
          title: Clock
          description: 'For times of day and durations, which are held in seconds: what the 12 of 12:30
            counts.'
        zone:
          anyOf:
          - type: string
          - type: 'null'
          title: Zone
          description: 'For dates in local time: the zone, or an offset such as +05:30, of a cell that
            has no local offset of its own.'
        last_year:
          anyOf:
          - type: integer
            maximum: 9999.0
            minimum: 100.0
          - type: 'null'
          title: Last Year
          description: The latest year that two digits can stand for.
        epoch:
          anyOf:
          - type: string
            enum:
            - s
            - ms
            - us
            - ns
            - serial
          - type: 'null'
          title: Epoch
          description: 'For dates that came as numbers: what they count since 1970, or `serial` for a
            spreadsheet''s days since 1900.'
        path:
          anyOf:
          - items:
              type: string
            type: array
            minItems: 2
          - type: 'null'
          title: Path
          description: 'For a field such as address.city: its column and keys.'
        vector_length:
          anyOf:
          - type: integer
            maximum: 1000000.0
            minimum: 1.0
          - type: 'null'
          title: Vector Length
          description: 'For an element such as v[0]: the length of the lists in v.'
      type: object
      required:
      - name
      - type
      title: Column
      description: A column's type, and how its cells were spelt so that later input is read the same
        way.
    ColumnCost:
      properties:
        column:
          type: string
          maxLength: 1000
          minLength: 1
          title: Column
          description: A column of numbers, which need not be a feature. For regression it may be the
            target, whose expected value is then used.
        times:
          type: number
          maximum: 1.0e+100
          minimum: -1.0e+100
          title: Times
          description: The factor on the column's value.
          default: 1.0
        plus:
          type: number
          maximum: 1.0e+100
          minimum: -1.0e+100
          title: Plus
          description: A fixed cost on top.
          default: 0.0
      additionalProperties: false
      type: object
      required:
      - column
      title: ColumnCost
      description: 'A cost of each row''s own: `times` its value in `column`, and `plus`. It is never
        below 0.


        Examples

        --------

        >>> from counterpoise.decision import ColumnCost, Cost

        >>> rule = Cost(false_positive=8, false_negative=ColumnCost(column="amount", times=0.6))'
    ColumnDrift:
      properties:
        name:
          type: string
          title: Name
        psi:
          type: number
          title: Psi
          description: The population stability index of what has changed most.
        has_drifted:
          type: boolean
          title: Has Drifted
          description: Whether a change is both large and beyond chance.
        changes:
          items:
            type: string
          type: array
          title: Changes
          description: What has drifted, such as `hours`.
          default: []
      type: object
      required:
      - name
      - psi
      - has_drifted
      title: ColumnDrift
    Comparison:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        metric:
          type: string
          title: Metric
        verdict:
          type: string
          title: Verdict
        ranks:
          additionalProperties:
            type: number
          type: object
          title: Ranks
          description: Mean ranks over the datasets, the best first.
        means:
          additionalProperties:
            type: number
          type: object
          title: Means
          description: Mean scores over the datasets.
        friedman:
          $ref: '#/components/schemas/Friedman'
        tests:
          items:
            $ref: '#/components/schemas/PairTest'
          type: array
          title: Tests
        scores:
          items:
            $ref: '#/components/schemas/Score'
          type: array
          title: Scores
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
        target:
          type: string
          title: Target
        protocol:
          $ref: '#/components/schemas/Protocol'
        alpha:
          type: number
          title: Alpha
        datasets:
          items:
            type: string
          type: array
          title: Datasets
        validation:
          additionalProperties:
            $ref: '#/components/schemas/SplitScheme'
          type: object
          title: Validation
          description: How each dataset's rows were held out.
          default: {}
        pipelines:
          items:
            $ref: '#/components/schemas/Entrant'
          type: array
          title: Pipelines
        seconds:
          additionalProperties:
            type: number
          type: object
          title: Seconds
          description: Each pipeline's time to fit and predict.
        other_metrics:
          additionalProperties:
            $ref: '#/components/schemas/Analysis'
          type: object
          title: Other Metrics
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - metric
      - verdict
      - ranks
      - means
      - friedman
      - tests
      - scores
      - task
      - target
      - protocol
      - alpha
      - datasets
      - pipelines
      - seconds
      - other_metrics
      - warnings
      - warning_details
      title: Comparison
      description: Scores, ranks and tests of the pipelines, and a verdict.
    ComparisonRequest:
      properties:
        target:
          type: string
          title: Target
          description: The column that holds the class or number to predict.
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns to leave out.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        memory_budget_mb:
          type: number
          maximum: 1000000000.0
          exclusiveMinimum: 0.0
          title: Memory Budget Mb
          description: The memory to stay within. Of a table that would need more, a weighted sample is
            read.
          default: 4000
        validation:
          type: string
          enum:
          - auto
          - shuffled
          title: Validation
          description: '`auto` finds a time order or subjects that come back, and tests on later rows
            or new subjects. `shuffled` takes the rows as independent.'
          default: auto
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: A column, such as a patient, whose rows are tested together. It is no feature.
        time:
          anyOf:
          - type: string
          - type: 'null'
          title: Time
          description: A column of dates or numbers. Rows are tested by fits on earlier rows only.
        gap:
          type: number
          minimum: 0.0
          title: Gap
          description: 'Time left out between a fit''s rows and its test: days for dates, otherwise in
            the units of `time`.'
          default: 0
        coordinates:
          items:
            type: string
          type: array
          maxItems: 3
          title: Coordinates
          description: Columns of a position. Whole blocks of space are tested together.
        weight:
          anyOf:
          - type: string
          - type: 'null'
          title: Weight
          description: A column that says how much each row counts. It is no feature.
        pipelines:
          items:
            $ref: '#/components/schemas/Entrant'
          type: array
          maxItems: 50
          minItems: 2
          title: Pipelines
        protocol:
          anyOf:
          - $ref: '#/components/schemas/Protocol'
          - type: string
          description: Repeats and folds, for short "5x2" (the default) or "3x10".
          default:
            repeats: 5
            folds: 2
        task:
          anyOf:
          - type: string
            enum:
            - classification
            - regression
          - type: 'null'
          title: Task
          description: By default, inferred from the target.
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
          description: The class of interest; by default, each table's rarest.
        metric:
          anyOf:
          - type: string
            enum:
            - average_precision
            - roc_auc
            - precision
            - recall
            - specificity
            - f1
            - g_mean
            - mcc
            - balanced_accuracy
            - brier
            - log_loss
          - type: string
            enum:
            - sera
            - rmse
            - mae
          - type: 'null'
          title: Metric
          description: 'What decides: by default `average_precision`, or for regression `sera`.'
        other_metrics:
          items:
            anyOf:
            - type: string
              enum:
              - average_precision
              - roc_auc
              - precision
              - recall
              - specificity
              - f1
              - g_mean
              - mcc
              - balanced_accuracy
              - brier
              - log_loss
            - type: string
              enum:
              - sera
              - rmse
              - mae
          type: array
          maxItems: 16
          title: Other Metrics
          description: Analyse these too, from the same fits.
        calibrate:
          type: boolean
          title: Calibrate
          description: Calibrate and decide on the other folds, as training does. False takes a learner's
            own probabilities and its most probable class.
          default: true
        decision:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/FBeta'
            - $ref: '#/components/schemas/Threshold'
            - $ref: '#/components/schemas/GMean'
            - $ref: '#/components/schemas/MinRecall'
            - $ref: '#/components/schemas/MinPrecision'
            - $ref: '#/components/schemas/AlertRate'
            - $ref: '#/components/schemas/Cost'
            discriminator:
              propertyName: rule
              mapping:
                alert_rate: '#/components/schemas/AlertRate'
                cost: '#/components/schemas/Cost'
                f_beta: '#/components/schemas/FBeta'
                g_mean: '#/components/schemas/GMean'
                min_precision: '#/components/schemas/MinPrecision'
                min_recall: '#/components/schemas/MinRecall'
                threshold: '#/components/schemas/Threshold'
          - type: 'null'
          title: Decision
          description: How probabilities become labels; by default, the best F1.
        alpha:
          type: number
          maximum: 0.5
          exclusiveMinimum: 0.0
          title: Alpha
          description: The level of significance.
          default: 0.05
        fit_budget_s:
          type: number
          maximum: 86400.0
          exclusiveMinimum: 0.0
          title: Fit Budget S
          description: A cap on each fit of a learner that can stop.
          default: 60
        dataset_ids:
          items:
            type: string
          type: array
          maxItems: 1000
          minItems: 1
          title: Dataset Ids
      additionalProperties: false
      type: object
      required:
      - target
      - pipelines
      - dataset_ids
      title: ComparisonRequest
      description: A request to compare pipelines. Every dataset must have the columns that it names.
    Condition:
      properties:
        column:
          type: string
          title: Column
        text:
          type: string
          title: Text
          description: The test in words, such as `age >= 61`.
      type: object
      required:
      - column
      - text
      title: Condition
      description: One test on one column, in the column's own units.
    Cost:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        rule:
          type: string
          const: cost
          title: Rule
          default: cost
        false_positive:
          anyOf:
          - oneOf:
            - type: number
              maximum: 1.0e+100
              minimum: 0.0
            - $ref: '#/components/schemas/ColumnCost'
          - type: 'null'
          title: False Positive
          description: What a false alarm costs.
        false_negative:
          anyOf:
          - oneOf:
            - type: number
              maximum: 1.0e+100
              minimum: 0.0
            - $ref: '#/components/schemas/ColumnCost'
          - type: 'null'
          title: False Negative
          description: What a miss costs.
        matrix:
          anyOf:
          - items:
              items:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: array
            type: array
          - additionalProperties:
              additionalProperties:
                type: number
                maximum: 1.0e+100
                minimum: -1.0e+100
              type: object
            type: object
          - type: 'null'
          title: Matrix
          description: 'Costs by true class and then predicted class: rows in the order of the model''s
            `classes`, or objects by label, where an error left out costs 1.'
      additionalProperties: false
      type: object
      title: Cost
      description: The least expected cost.
    Curve:
      properties:
        thresholds:
          items:
            type: number
          type: array
          title: Thresholds
        precision:
          items:
            type: number
          type: array
          title: Precision
        recall:
          items:
            type: number
          type: array
          title: Recall
        alert_rate:
          items:
            type: number
          type: array
          title: Alert Rate
        true_positives:
          items:
            type: number
          type: array
          title: True Positives
        false_positives:
          items:
            type: number
          type: array
          title: False Positives
        false_negatives:
          items:
            type: number
          type: array
          title: False Negatives
        true_negatives:
          items:
            type: number
          type: array
          title: True Negatives
        expected_positives:
          items:
            type: number
          type: array
          title: Expected Positives
          description: The sum of the flagged rows' probabilities, to set beside `true_positives`.
      type: object
      required:
      - thresholds
      - precision
      - recall
      - alert_rate
      - true_positives
      - false_positives
      - false_negatives
      - true_negatives
      - expected_positives
      title: Curve
      description: One item for each threshold, rising. Counts are sums of weights where rows have any.
    Dataset:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        origin:
          type: string
          enum:
          - upload
          - resampling
          - batch
          - snapshot
          - labelling
          title: Origin
        n_rows:
          type: integer
          title: N Rows
        n_bytes:
          type: integer
          title: N Bytes
          description: The space that the rows take in the database.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        columns:
          items:
            $ref: '#/components/schemas/Column'
          type: array
          title: Columns
        retyped_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Retyped At
          description: When a type last changed.
        choice:
          anyOf:
          - $ref: '#/components/schemas/Choice'
          - type: 'null'
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - name
      - origin
      - n_rows
      - n_bytes
      - warnings
      - columns
      - warning_details
      title: Dataset
      description: A typed table.
    DatasetChanges:
      properties:
        types:
          additionalProperties:
            type: string
            enum:
            - number
            - integer
            - boolean
            - category
            - text
            - datetime
            - id
          type: object
          title: Types
          description: The new type of each column to read again.
        decimal:
          anyOf:
          - type: string
            enum:
            - .
            - ','
          - type: 'null'
          title: Decimal
          description: The decimal mark.
        day_first:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Day First
          description: Whether 01/02/2024 is 1 February.
        missing:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Missing
          description: Spellings of a missing value, in place of those that the column has.
        placeholders:
          type: boolean
          title: Placeholders
          description: Whether an evident placeholder, such as -999, counts as missing.
          default: true
        choice:
          anyOf:
          - $ref: '#/components/schemas/Choice'
          - type: 'null'
      additionalProperties: false
      type: object
      title: DatasetChanges
      description: New types for some columns, or a new `choice`. The reading options apply to those columns.
    Decision:
      properties:
        rule:
          type: string
          title: Rule
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: Null where the decision is not one threshold.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      additionalProperties: true
      type: object
      required:
      - rule
      - threshold
      - warning_details
      title: Decision
      description: A rule with its own fields, and the threshold that it came to.
    DecisionPreview:
      properties:
        decision:
          additionalProperties: true
          type: object
          title: Decision
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - decision
      - metrics
      - warnings
      - warning_details
      title: DecisionPreview
    Difference:
      properties:
        model:
          type: string
          title: Model
        baseline:
          type: string
          title: Baseline
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
      type: object
      required:
      - model
      - baseline
      - metrics
      title: Difference
      description: Each metric of `model` less that of `baseline`, on the same rows.
    Disjunct:
      properties:
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Label
        rule:
          type: string
          title: Rule
        conditions:
          items:
            $ref: '#/components/schemas/Condition'
          type: array
          title: Conditions
        rows:
          items:
            type: integer
          type: array
          title: Rows
        n_matching:
          type: integer
          title: N Matching
          description: Rows of the whole table that meet the rule.
        precision:
          type: number
          title: Precision
          description: The share of those rows that have this class.
      type: object
      required:
      - label
      - rule
      - conditions
      - rows
      - n_matching
      - precision
      title: Disjunct
      description: A small group of a rare class that lies apart from the rest of that class.
    Disparity:
      properties:
        column:
          type: string
          title: Column
        metric:
          type: string
          title: Metric
        ratio:
          type: number
          title: Ratio
          description: The lowest rate over the highest, so 1 is parity.
        lowest:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Lowest
        highest:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Highest
      type: object
      required:
      - column
      - metric
      - ratio
      - lowest
      - highest
      title: Disparity
      description: How far apart the segments of one column are in one rate.
    Drift:
      properties:
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: What is wrong, the gravest first.
          default: []
        warnings:
          items:
            type: string
          type: array
          title: Warnings
          description: What could not be judged, and why.
        n_rows:
          type: integer
          title: N Rows
        columns:
          items:
            $ref: '#/components/schemas/ColumnDrift'
          type: array
          title: Columns
          description: The most changed first.
        rare_share:
          anyOf:
          - $ref: '#/components/schemas/RareShare'
          - type: 'null'
        alert_rate:
          anyOf:
          - $ref: '#/components/schemas/AlertShare'
          - type: 'null'
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
        finding_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Finding Details
          description: Each of `findings`, with its code.
          readOnly: true
      type: object
      required:
      - warnings
      - n_rows
      - columns
      - rare_share
      - warning_details
      - finding_details
      title: Drift
      description: How some rows differ from those that the model learnt from.
    Entrant:
      properties:
        resampler:
          $ref: '#/components/schemas/MethodSpec'
          default:
            name: none
            params: {}
        learner:
          $ref: '#/components/schemas/MethodSpec'
          default:
            name: gradient_boosting
            params: {}
        weighting:
          anyOf:
          - $ref: '#/components/schemas/Weighting'
          - type: 'null'
          description: 'For regression: row weights.'
        text:
          type: string
          enum:
          - words
          - scores
          title: Text
          description: 'How it reads free text: word by word, or as the scores of linear models of those
            words, with their topics and length.'
          default: words
        name:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
          - type: 'null'
          title: Name
          description: What the results call it; by default, its methods.
      additionalProperties: false
      type: object
      title: Entrant
      description: A pipeline in a comparison.
    Entry:
      properties:
        resampler:
          $ref: '#/components/schemas/MethodSpec'
        learner:
          $ref: '#/components/schemas/MethodSpec'
        weighting:
          anyOf:
          - $ref: '#/components/schemas/Weighting'
          - type: 'null'
          description: 'For regression: row weights.'
        text:
          type: string
          enum:
          - words
          - scores
          title: Text
          description: 'How it reads free text: word by word, or as the scores of linear models of those
            words, with their topics and length.'
          default: words
        name:
          type: string
          title: Name
        score:
          anyOf:
          - type: number
          - type: 'null'
          title: Score
          description: The search's metric on the held-out rows.
        weight:
          type: number
          title: Weight
          description: Its share of the blend.
        n_rows:
          type: integer
          title: N Rows
          description: The rows that each of its fits learnt from.
        seconds:
          type: number
          title: Seconds
          description: The time that its fits took together.
        scoring_us:
          type: number
          title: Scoring Us
          description: Microseconds that it would add to scoring a row.
        resampling_gain:
          anyOf:
          - $ref: '#/components/schemas/Estimate'
          - type: 'null'
          description: How much better `score` is than the same learner's with no resampling and a tuned
            threshold.
      type: object
      required:
      - resampler
      - learner
      - name
      - score
      - weight
      - n_rows
      - seconds
      - scoring_us
      title: Entry
      description: One pipeline that was tried. The best of many scores is a little too kind to its owner.
    Erased:
      properties:
        n_events:
          type: integer
          title: N Events
          description: The events deleted, with their labels and answers.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - n_events
      - warnings
      - warning_details
      title: Erased
    Estimate:
      properties:
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
        low:
          anyOf:
          - type: number
          - type: 'null'
          title: Low
        high:
          anyOf:
          - type: number
          - type: 'null'
          title: High
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
      type: object
      title: Estimate
      description: A value with its 95% interval. What is undefined is null, and `reason` says why.
    Evaluation:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
          description: Whether the models predict classes or numbers.
        target:
          type: string
          title: Target
          description: The column that holds the true answers.
        n_rows:
          type: integer
          title: N Rows
          description: The rows that have a label.
        models:
          items:
            $ref: '#/components/schemas/ModelEvaluation'
          type: array
          title: Models
          description: Each model's metrics and segments.
        differences:
          items:
            $ref: '#/components/schemas/Difference'
          type: array
          title: Differences
          description: Each later model against the first.
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: The main results, in sentences.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        model_ids:
          items:
            type: string
          type: array
          title: Model Ids
          description: The version behind each of `models`.
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
        segment_metrics:
          items:
            type: string
          type: array
          title: Segment Metrics
          description: The few metrics that a table of segments shows.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - task
      - target
      - n_rows
      - models
      - differences
      - findings
      - warnings
      - model_ids
      - warning_details
      - segment_metrics
      title: Evaluation
      description: The models' figures. Each is named as `name:version`.
    EvaluationRequest:
      properties:
        by:
          anyOf:
          - items:
              type: string
            type: array
          - type: string
          title: By
          description: 'Columns to cut into segments: categories, bands of a number or periods of a date.
            They need not be features.'
          default: []
        top:
          anyOf:
          - $ref: '#/components/schemas/Top'
          - type: integer
          - type: 'null'
          description: Adds the precision and recall of the rows that rank highest, overall or for each
            day or entity.
        decision:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/FBeta'
            - $ref: '#/components/schemas/Threshold'
            - $ref: '#/components/schemas/GMean'
            - $ref: '#/components/schemas/MinRecall'
            - $ref: '#/components/schemas/MinPrecision'
            - $ref: '#/components/schemas/AlertRate'
            - $ref: '#/components/schemas/Cost'
            discriminator:
              propertyName: rule
              mapping:
                alert_rate: '#/components/schemas/AlertRate'
                cost: '#/components/schemas/Cost'
                f_beta: '#/components/schemas/FBeta'
                g_mean: '#/components/schemas/GMean'
                min_precision: '#/components/schemas/MinPrecision'
                min_recall: '#/components/schemas/MinRecall'
                threshold: '#/components/schemas/Threshold'
          - type: 'null'
          title: Decision
          description: Judge every model under this rule. By default, under its own.
        weight:
          anyOf:
          - type: string
          - type: 'null'
          title: Weight
          description: The column of row weights. By default, that of training.
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: A column whose rows err together, which widens the intervals. By default, the subjects
            that training found.
        memory_budget_mb:
          type: number
          maximum: 1000000000.0
          exclusiveMinimum: 0.0
          title: Memory Budget Mb
          description: The memory to stay within. Of a table that would need more, a weighted sample is
            read.
          default: 4000
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        models:
          anyOf:
          - items:
              type: string
            type: array
          - type: string
          title: Models
          description: Each an id, a name, `name:version` or `name:alias`. The others are compared with
            the first.
      additionalProperties: false
      type: object
      required:
      - dataset_id
      - models
      title: EvaluationRequest
      description: A request to judge models on a dataset that holds their target.
    Explanation:
      properties:
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Label
          description: The class that is explained; null for regression.
        scale:
          type: string
          enum:
          - log_odds
          - value
          title: Scale
          description: The units of the contributions.
        rows:
          items:
            $ref: '#/components/schemas/RowExplanation'
          type: array
          title: Rows
          description: One for each row, in the order sent.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - label
      - scale
      - rows
      - warning_details
      title: Explanation
      description: How far each of the table's own columns moved each row's score.
    FBeta:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        rule:
          type: string
          const: f_beta
          title: Rule
          default: f_beta
        beta:
          type: number
          maximum: 1000.0
          minimum: 0.001
          title: Beta
          description: Above 1 favours recall.
          default: 1.0
      additionalProperties: false
      type: object
      title: FBeta
      description: The best F-score, in which recall counts `beta` times as much as precision.
    FieldError:
      properties:
        path:
          items:
            type: string
          type: array
          title: Path
          description: The names that lead to it.
        code:
          type: string
          title: Code
          description: Pydantic's type of error, such as `greater_than`.
        limit:
          anyOf:
          - type: number
          - type: 'null'
          title: Limit
          description: The bound that a number has passed.
        detail:
          type: string
          title: Detail
      type: object
      required:
      - path
      - code
      - limit
      - detail
      title: FieldError
      description: What is wrong with one field of a request.
    Figures:
      properties:
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: Null where the decision is not one threshold.
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
      type: object
      required:
      - threshold
      - metrics
      title: Figures
      description: Metrics, with the threshold that they were measured at.
    Friedman:
      properties:
        statistic:
          anyOf:
          - type: number
          - type: 'null'
          title: Statistic
        p_value:
          anyOf:
          - type: number
          - type: 'null'
          title: P Value
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why there is no test.
      type: object
      title: Friedman
      description: Whether the pipelines' ranks differ at all.
    GMean:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        rule:
          type: string
          const: g_mean
          title: Rule
          default: g_mean
      additionalProperties: false
      type: object
      title: GMean
      description: The best geometric mean of the classes' recalls.
    GivenLabel:
      properties:
        row:
          type: integer
          minimum: 1.0
          title: Row
          description: The row's number, from 1.
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Label
          description: 'Null skips the row: it is not offered again.'
        id:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
          description: If given, it must be the row's cell in `id_column`.
      additionalProperties: false
      type: object
      required:
      - row
      - label
      title: GivenLabel
      description: A person's answer for one row.
    Health:
      properties:
        status:
          type: string
          const: ok
          title: Status
          default: ok
      type: object
      title: Health
    Histogram:
      properties:
        bin_edges:
          items:
            type: number
          type: array
          title: Bin Edges
        before:
          items:
            type: integer
          type: array
          title: Before
        after:
          items:
            type: integer
          type: array
          title: After
        rare_ranges:
          items:
            prefixItems:
            - anyOf:
              - type: number
              - type: 'null'
            - anyOf:
              - type: number
              - type: 'null'
            type: array
            maxItems: 2
            minItems: 2
          type: array
          title: Rare Ranges
          description: Null is no end.
      type: object
      required:
      - bin_edges
      - before
      - after
      - rare_ranges
      title: Histogram
      description: A numeric target before and after resampling, in the same bins.
    HistorySpec:
      properties:
        entities:
          anyOf:
          - items:
              type: string
            type: array
            maxItems: 8
          - type: 'null'
          title: Entities
          description: Columns whose values come back, such as a card. By default, those detected.
        links:
          anyOf:
          - items:
              prefixItems:
              - type: string
              - type: string
              type: array
              maxItems: 2
              minItems: 2
            type: array
            maxItems: 4
          - type: 'null'
          title: Links
          description: Pairs of columns that name the same kind of thing, such as a payer and a payee.
            By default, those detected.
        label_delay:
          anyOf:
          - type: number
            minimum: 0.0
          - type: 'null'
          title: Label Delay
          description: How long after a row its label is known, in the units of `gap`. Without it no feature
            uses labels.
        windows:
          anyOf:
          - items:
              type: number
              exclusiveMinimum: 0.0
            type: array
            maxItems: 8
            minItems: 1
          - type: 'null'
          title: Windows
          description: How far back features look, in the units of `gap`. By default, chosen from the
            log's own pace.
        own_clock:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Own Clock
          description: Whether `time` starts again for each value of the first entity, as an engine's
            cycle does. By default, detected.
      additionalProperties: false
      type: object
      title: HistorySpec
      description: 'Learn from each entity''s earlier rows. `{}` takes the detected time and entities.


        Examples

        --------

        >>> HistorySpec(entities=["card"], links=[("payer", "payee")], label_delay=7).columns

        [''card'', ''payer'', ''payee'']'
    HistorySummary:
      properties:
        time:
          type: string
          title: Time
        entities:
          items:
            type: string
          type: array
          title: Entities
        links:
          items:
            prefixItems:
            - type: string
            - type: string
            type: array
            maxItems: 2
            minItems: 2
          type: array
          title: Links
        own_clock:
          type: boolean
          title: Own Clock
          description: Whether `time` starts again for each entity.
        label_delay:
          anyOf:
          - type: number
          - type: 'null'
          title: Label Delay
        reach:
          type: number
          title: Reach
          description: How far back the features look, the delay included.
        features:
          items:
            type: string
          type: array
          title: Features
        n_tried:
          type: integer
          title: N Tried
          description: The features that these were chosen from.
        n_stored_rows:
          type: integer
          title: N Stored Rows
          description: The training rows that the model keeps as its past.
        finding:
          type: string
          title: Finding
      type: object
      required:
      - time
      - entities
      - links
      - own_clock
      - label_delay
      - reach
      - features
      - n_tried
      - n_stored_rows
      - finding
      title: HistorySummary
      description: What a model reads of earlier rows. Lengths of time are in the units of `gap`.
    HistoryTrial:
      properties:
        metric:
          type: string
          title: Metric
        without_history:
          type: number
          title: Without History
        with_history:
          type: number
          title: With History
          description: With features that read no label.
        with_labels:
          anyOf:
          - type: number
          - type: 'null'
          title: With Labels
          description: With labels too, if each were known at once.
        helps:
          type: boolean
          title: Helps
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The fields to add to a request to train.
        finding:
          type: string
          title: Finding
      type: object
      required:
      - metric
      - without_history
      - with_history
      - with_labels
      - helps
      - request
      - finding
      title: HistoryTrial
      description: A quick model on later rows or new entities, without history and with it.
    Identity:
      properties:
        project:
          type: string
          title: Project
        scope:
          type: string
          enum:
          - predict
          - read
          - write
          - admin
          title: Scope
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          description: The key's name, or null where no key is needed.
      type: object
      required:
      - project
      - scope
      - name
      title: Identity
    Importance:
      properties:
        importance:
          additionalProperties:
            type: number
          type: object
          title: Importance
          description: Each column's share, the largest first.
      type: object
      required:
      - importance
      title: Importance
    InputColumn:
      properties:
        name:
          type: string
          title: Name
        type:
          type: string
          enum:
          - number
          - integer
          - boolean
          - category
          - text
          - datetime
          - id
          title: Type
        n_missing:
          type: integer
          title: N Missing
          default: 0
        decimal:
          anyOf:
          - type: string
            enum:
            - .
            - ','
          - type: 'null'
          title: Decimal
          description: The decimal mark, where the upload had to settle what 1,234 means.
        grouped:
          type: boolean
          title: Grouped
          description: Whether the other mark separates thousands.
          default: false
        day_first:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Day First
          description: Whether 01/02/2024 is 1 February.
        missing:
          items:
            type: string
          type: array
          title: Missing
          description: Spellings of a missing value beyond the usual ones.
        mostly:
          anyOf:
          - type: string
            enum:
            - number
            - datetime
          - type: 'null'
          title: Mostly
          description: What a column kept as text holds, apart from a few stray words.
        limits:
          type: boolean
          title: Limits
          description: Whether the upload had limits such as <20.
          default: false
        clock:
          anyOf:
          - type: string
            enum:
            - hours
            - minutes
          - type: 'null'
          title: Clock
          description: 'For times of day and durations, which are held in seconds: what the 12 of 12:30
            counts.'
        zone:
          anyOf:
          - type: string
          - type: 'null'
          title: Zone
          description: 'For dates in local time: the zone, or an offset such as +05:30, of a cell that
            has no local offset of its own.'
        last_year:
          anyOf:
          - type: integer
            maximum: 9999.0
            minimum: 100.0
          - type: 'null'
          title: Last Year
          description: The latest year that two digits can stand for.
        epoch:
          anyOf:
          - type: string
            enum:
            - s
            - ms
            - us
            - ns
            - serial
          - type: 'null'
          title: Epoch
          description: 'For dates that came as numbers: what they count since 1970, or `serial` for a
            spreadsheet''s days since 1900.'
        path:
          anyOf:
          - items:
              type: string
            type: array
            minItems: 2
          - type: 'null'
          title: Path
          description: 'For a field such as address.city: its column and keys.'
        vector_length:
          anyOf:
          - type: integer
            maximum: 1000000.0
            minimum: 1.0
          - type: 'null'
          title: Vector Length
          description: 'For an element such as v[0]: the length of the lists in v.'
        categories:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Categories
          description: Values that the model knows, up to 1,000.
      type: object
      required:
      - name
      - type
      - categories
      title: InputColumn
    Inputs:
      properties:
        columns:
          items:
            $ref: '#/components/schemas/InputColumn'
          type: array
          title: Columns
      type: object
      required:
      - columns
      title: Inputs
    Job:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        kind:
          type: string
          title: Kind
        status:
          type: string
          enum:
          - queued
          - running
          - succeeded
          - failed
          - cancelled
          title: Status
        progress:
          type: number
          title: Progress
          description: From 0 to 1.
        message:
          type: string
          title: Message
        detail:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Detail
          description: Live figures, such as `leaderboard`.
        result:
          anyOf:
          - type: string
          - type: 'null'
          title: Result
          description: The path of what the job made, once it succeeded.
        error:
          anyOf:
          - $ref: '#/components/schemas/Problem'
          - type: 'null'
        attempts:
          type: integer
          title: Attempts
        started_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Started At
        ended_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Ended At
      type: object
      required:
      - id
      - created_at
      - kind
      - status
      - progress
      - message
      - detail
      - result
      - error
      - attempts
      - started_at
      - ended_at
      title: Job
      description: Work that runs apart from the request that asked for it.
    Key:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        project:
          type: string
          title: Project
        scope:
          type: string
          enum:
          - predict
          - read
          - write
          - admin
          title: Scope
        revoked_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Revoked At
      type: object
      required:
      - id
      - created_at
      - name
      - project
      - scope
      - revoked_at
      title: Key
      description: An API key, without its secret.
    KeyRequest:
      properties:
        name:
          type: string
          maxLength: 100
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          title: Name
          description: Who or what holds the key.
        scope:
          type: string
          enum:
          - predict
          - read
          - write
          - admin
          title: Scope
          description: Each includes those before it.
          default: write
      additionalProperties: false
      type: object
      required:
      - name
      title: KeyRequest
    Labelling:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        target:
          type: string
          title: Target
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
          description: The labels so far.
        counts:
          items:
            type: integer
          type: array
          title: Counts
          description: The rows of each of `classes`.
        n_unlabelled:
          type: integer
          title: N Unlabelled
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Id Column
          description: The table's first identifier.
        rows:
          items:
            $ref: '#/components/schemas/RowToLabel'
          type: array
          title: Rows
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
          description: The copy that `save` made.
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - target
      - classes
      - counts
      - n_unlabelled
      - id_column
      - rows
      - warnings
      - dataset_id
      - warning_details
      title: Labelling
      description: The rows to label next, the most telling first.
    LabellingRequest:
      properties:
        target:
          type: string
          title: Target
          description: The column of classes, empty where a row has no label. If the table has no such
            column yet, leave this out.
          default: label
        labels:
          items:
            $ref: '#/components/schemas/GivenLabel'
          type: array
          maxItems: 100000
          title: Labels
          description: The answers from all rounds so far. They replace the table's own cells, and the
            last answer for a row counts.
        top:
          type: integer
          maximum: 1000.0
          minimum: 1.0
          title: Top
          description: Rows to return.
          default: 20
        random_share:
          type: number
          maximum: 1.0
          minimum: 0.0
          title: Random Share
          description: The least share of them to draw at random, which keeps probabilities true. 1 gives
            a fair sample, on which a model can be evaluated.
          default: 0.2
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns to leave out.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        save:
          type: boolean
          title: Save
          description: Also store a copy of the dataset with `labels`, to train on.
          default: false
      additionalProperties: false
      type: object
      required:
      - dataset_id
      title: LabellingRequest
      description: A request for the rows of a dataset that are most worth labelling next.
    Labels:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        model_id:
          type: string
          title: Model Id
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Id Column
        unlabelled:
          anyOf:
          - type: string
            enum:
            - unknown
            - ordinary
            - random
          - type: 'null'
          title: Unlabelled
        n_rows:
          type: integer
          title: N Rows
        n_labelled:
          type: integer
          title: N Labelled
      type: object
      required:
      - id
      - created_at
      - model_id
      - n_rows
      - n_labelled
      title: Labels
      description: One post of scored rows. Their scores and labels are kept, and none of their values.
    Lineage:
      properties:
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          description: What an import is called by default.
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
        dataset_name:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Name
        n_rows:
          anyOf:
          - type: integer
          - type: 'null'
          title: N Rows
        seed:
          anyOf:
          - type: integer
          - type: 'null'
          title: Seed
        settings:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Settings
          description: The request to train.
        versions:
          anyOf:
          - additionalProperties:
              type: string
            type: object
          - type: 'null'
          title: Versions
          description: Of the libraries.
        parent:
          anyOf:
          - $ref: '#/components/schemas/Parent'
          - type: 'null'
      additionalProperties: true
      type: object
      title: Lineage
      description: What a model was made from. An imported model has whatever its file says.
    MeasureUncertainty:
      properties:
        sampling:
          anyOf:
          - type: number
          - type: 'null'
          title: Sampling
          description: Standard error due to sampling rows.
        class_pairs:
          anyOf:
          - type: number
          - type: 'null'
          title: Class Pairs
          description: Standard deviation over pairs of classes.
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why a figure is null.
      type: object
      required:
      - sampling
      - class_pairs
      - reason
      title: MeasureUncertainty
      description: How far one complexity measure can be trusted.
    Member:
      properties:
        resampler:
          $ref: '#/components/schemas/MethodSpec'
        learner:
          $ref: '#/components/schemas/MethodSpec'
        weighting:
          anyOf:
          - $ref: '#/components/schemas/Weighting'
          - type: 'null'
          description: 'For regression: row weights.'
        text:
          type: string
          enum:
          - words
          - scores
          title: Text
          description: 'How it reads free text: word by word, or as the scores of linear models of those
            words, with their topics and length.'
          default: words
        weight:
          type: number
          title: Weight
          description: Its share of the blend.
      type: object
      required:
      - resampler
      - learner
      - weight
      title: Member
      description: One pipeline of the model.
    Members:
      properties:
        members:
          items:
            $ref: '#/components/schemas/Member'
          type: array
          title: Members
      type: object
      required:
      - members
      title: Members
      description: The pipelines that the model blends, the heaviest first.
    Method:
      properties:
        kind:
          type: string
          enum:
          - resampler
          - learner
          title: Kind
        name:
          type: string
          title: Name
        summary:
          type: string
          title: Summary
        family:
          anyOf:
          - type: string
          - type: 'null'
          title: Family
        tasks:
          items:
            type: string
            enum:
            - classification
            - regression
          type: array
          title: Tasks
        params:
          additionalProperties: true
          type: object
          title: Params
          description: Its parameters, as a JSON Schema.
      type: object
      required:
      - kind
      - name
      - summary
      - family
      - tasks
      - params
      title: Method
      description: A resampler or learner. A name that serves both tasks may be listed once for each.
    MethodSpec:
      properties:
        name:
          type: string
          title: Name
        params:
          additionalProperties: true
          type: object
          title: Params
      additionalProperties: false
      type: object
      required:
      - name
      title: MethodSpec
      description: A resampler or learner from the catalogue, with the parameters that differ from default.
    MinPrecision:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        value:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Value
          description: The least recall or precision.
        confidence:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.5
          title: Confidence
          description: How sure it must be that `value` holds.
          default: 0.95
        rule:
          type: string
          const: min_precision
          title: Rule
          default: min_precision
      additionalProperties: false
      type: object
      required:
      - value
      title: MinPrecision
      description: The lowest threshold at which precision on new rows is `value` or more, with `confidence`.
    MinRecall:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        value:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Value
          description: The least recall or precision.
        confidence:
          type: number
          exclusiveMaximum: 1.0
          minimum: 0.5
          title: Confidence
          description: How sure it must be that `value` holds.
          default: 0.95
        rule:
          type: string
          const: min_recall
          title: Rule
          default: min_recall
      additionalProperties: false
      type: object
      required:
      - value
      title: MinRecall
      description: The highest threshold at which recall on new rows is `value` or more, with `confidence`.
    Model:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        version:
          type: integer
          title: Version
        aliases:
          items:
            type: string
          type: array
          title: Aliases
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
          description: Classification or regression.
        target:
          type: string
          title: Target
          description: The column that is predicted.
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
          description: The labels, in the order of the probabilities.
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
          description: The class of interest. Null for a numeric target.
        metric:
          type: string
          title: Metric
          description: The metric that ranks the leaderboard.
        decision:
          additionalProperties: true
          type: object
          title: Decision
          description: The default rule, and the threshold that meets it.
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
          description: Each metric on held-out rows, with its 95% interval.
        is_held_back:
          type: boolean
          title: Is Held Back
          description: Whether the bare name passes over it.
          default: false
        parent:
          anyOf:
          - $ref: '#/components/schemas/Parent'
          - type: 'null'
          description: Only for a recalibrated version, whose metrics are of live rows.
        n_rows:
          type: integer
          title: N Rows
          description: The rows that have a target.
        pipeline:
          $ref: '#/components/schemas/Members'
          description: The members of the blend, with their weights.
        validation:
          anyOf:
          - $ref: '#/components/schemas/Validation'
          - type: 'null'
          description: Null if it was imported bare, or refitted.
        history:
          anyOf:
          - $ref: '#/components/schemas/HistorySummary'
          - type: 'null'
          description: Null without `history`.
        history_trial:
          anyOf:
          - $ref: '#/components/schemas/HistoryTrial'
          - type: 'null'
          description: 'For a log that was trained without `history`: what it would gain.'
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: What the search found, in sentences.
        leaderboard:
          items:
            $ref: '#/components/schemas/Entry'
          type: array
          title: Leaderboard
          description: Each pipeline that was tried, scored alone.
        importance:
          additionalProperties:
            type: number
          type: object
          title: Importance
          description: Each column's share of the Shapley values.
        scoring_us:
          anyOf:
          - type: number
          - type: 'null'
          title: Scoring Us
          description: Microseconds of one core for a row of a batch.
        seconds:
          type: number
          title: Seconds
          description: How long the training took.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - name
      - version
      - aliases
      - dataset_id
      - task
      - target
      - classes
      - positive
      - metric
      - decision
      - metrics
      - n_rows
      - pipeline
      - validation
      - findings
      - leaderboard
      - importance
      - scoring_us
      - seconds
      - warnings
      - warning_details
      title: Model
      description: One version of a named model. `metrics` are those of its current `decision`.
    ModelEvaluation:
      properties:
        model:
          type: string
          title: Model
        decision:
          additionalProperties: true
          type: object
          title: Decision
        n_training_rows:
          anyOf:
          - type: integer
          - type: 'null'
          title: N Training Rows
          description: Rows of the table that the model was trained on; null if that is not known.
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
        calibration:
          items:
            $ref: '#/components/schemas/CalibrationBin'
          type: array
          title: Calibration
        segments:
          items:
            $ref: '#/components/schemas/Segment'
          type: array
          title: Segments
        disparities:
          items:
            $ref: '#/components/schemas/Disparity'
          type: array
          title: Disparities
        weak_spots:
          items:
            $ref: '#/components/schemas/WeakSpot'
          type: array
          title: Weak Spots
          description: The clearest first.
      type: object
      required:
      - model
      - decision
      - n_training_rows
      - metrics
      - calibration
      - segments
      - disparities
      - weak_spots
      title: ModelEvaluation
      description: One model's figures, under the decision that it had when it was evaluated.
    ModelRequest:
      properties:
        target:
          type: string
          title: Target
          description: The column that holds the class or number to predict.
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns to leave out.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        memory_budget_mb:
          type: number
          maximum: 1000000000.0
          exclusiveMinimum: 0.0
          title: Memory Budget Mb
          description: The memory to stay within. Of a table that would need more, a weighted sample is
            read.
          default: 4000
        validation:
          type: string
          enum:
          - auto
          - shuffled
          title: Validation
          description: '`auto` finds a time order or subjects that come back, and tests on later rows
            or new subjects. `shuffled` takes the rows as independent.'
          default: auto
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: A column, such as a patient, whose rows are tested together. It is no feature.
        time:
          anyOf:
          - type: string
          - type: 'null'
          title: Time
          description: A column of dates or numbers. Rows are tested by fits on earlier rows only.
        gap:
          type: number
          minimum: 0.0
          title: Gap
          description: 'Time left out between a fit''s rows and its test: days for dates, otherwise in
            the units of `time`.'
          default: 0
        coordinates:
          items:
            type: string
          type: array
          maxItems: 3
          title: Coordinates
          description: Columns of a position. Whole blocks of space are tested together.
        weight:
          anyOf:
          - type: string
          - type: 'null'
          title: Weight
          description: A column that says how much each row counts. It is no feature.
        task:
          anyOf:
          - type: string
            enum:
            - classification
            - regression
          - type: 'null'
          title: Task
          description: By default, inferred from the target.
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
          description: The class of interest; by default, the rarest.
        time_budget_s:
          type: number
          maximum: 86400.0
          exclusiveMinimum: 0.0
          title: Time Budget S
          description: A cap on the whole job, which stops sooner once nothing improves.
          default: 60
        pipeline:
          anyOf:
          - $ref: '#/components/schemas/PipelineSpec'
          - type: 'null'
          description: Fit this pipeline instead of searching.
        metric:
          anyOf:
          - type: string
            enum:
            - average_precision
            - roc_auc
            - precision
            - recall
            - specificity
            - f1
            - g_mean
            - mcc
            - balanced_accuracy
            - brier
            - log_loss
          - type: string
            enum:
            - sera
            - rmse
            - mae
          - type: 'null'
          title: Metric
          description: 'What ranks the candidates: by default `average_precision`, or for regression `rmse`,
            which makes `values` expected values; `mae` makes them medians and `sera` aims them at the
            extremes.'
        decision:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/FBeta'
            - $ref: '#/components/schemas/Threshold'
            - $ref: '#/components/schemas/GMean'
            - $ref: '#/components/schemas/MinRecall'
            - $ref: '#/components/schemas/MinPrecision'
            - $ref: '#/components/schemas/AlertRate'
            - $ref: '#/components/schemas/Cost'
            discriminator:
              propertyName: rule
              mapping:
                alert_rate: '#/components/schemas/AlertRate'
                cost: '#/components/schemas/Cost'
                f_beta: '#/components/schemas/FBeta'
                g_mean: '#/components/schemas/GMean'
                min_precision: '#/components/schemas/MinPrecision'
                min_recall: '#/components/schemas/MinRecall'
                threshold: '#/components/schemas/Threshold'
          - type: 'null'
          title: Decision
          description: How probabilities become labels; by default, the best F1.
        relevance:
          anyOf:
          - $ref: '#/components/schemas/RelevanceSpec'
          - type: 'null'
          description: 'For regression: which values are rare. By default, the boxplot''s outliers.'
        score:
          anyOf:
          - type: string
          - additionalProperties:
              type: string
            type: object
            minProperties: 1
          - type: 'null'
          title: Score
          description: A column of another system's scores, to calibrate and decide on in place of training.
            For more than two classes, a column by label.
        history:
          anyOf:
          - $ref: '#/components/schemas/HistorySpec'
          - type: 'null'
          description: Learn from the earlier rows of each card, machine or patient. Such a model must
            be sent the rows since its training.
        lags:
          type: integer
          maximum: 200.0
          minimum: 0.0
          title: Lags
          description: 'For regression over `time`: this many earlier values of the target become features.'
          default: 0
        horizon:
          type: number
          minimum: 0.0
          title: Horizon
          description: 'How far ahead to forecast, in the units of `gap`: no lag is more recent. By default,
            one step.'
          default: 0
        series:
          anyOf:
          - type: string
          - type: 'null'
          title: Series
          description: A column, such as a shop, whose values each have their own lags.
        monotone:
          additionalProperties:
            type: integer
            enum:
            - -1
            - 0
            - 1
          type: object
          title: Monotone
          description: 'By column: 1 if a higher value may never lower the probability of the positive
            class, or the predicted value, and -1 if it may never raise it.'
        n_folds:
          type: integer
          maximum: 20.0
          minimum: 2.0
          title: N Folds
          description: The folds of cross-validation.
          default: 5
        blend:
          type: boolean
          title: Blend
          description: False keeps the one best pipeline, fitted on all rows.
          default: true
        learners:
          anyOf:
          - items:
              type: string
            type: array
            minItems: 1
          - type: 'null'
          title: Learners
          description: Search only these learners.
        resamplers:
          anyOf:
          - items:
              type: string
            type: array
          - type: 'null'
          title: Resamplers
          description: Search only these resamplers, beside `none`.
        max_scoring_us:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Max Scoring Us
          description: The most microseconds of one core that the model may take for a row of a batch.
            By default a blend is trimmed to 200.
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
          description: By default, the dataset's. A name in use gets its next version, which keeps the
            name's target, and its positive class and rule unless the request gives others.
      additionalProperties: false
      type: object
      required:
      - target
      - dataset_id
      title: ModelRequest
      description: A request to train. Only `dataset_id` and `target` are needed.
    ModelSummary:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        version:
          type: integer
          title: Version
        aliases:
          items:
            type: string
          type: array
          title: Aliases
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
        target:
          type: string
          title: Target
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
        metric:
          type: string
          title: Metric
          description: What the search optimized.
        decision:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Decision
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
        is_held_back:
          type: boolean
          title: Is Held Back
          description: Whether the bare name passes over it.
          default: false
        parent:
          anyOf:
          - $ref: '#/components/schemas/Parent'
          - type: 'null'
          description: Only for a recalibrated version, whose metrics are of live rows.
      type: object
      required:
      - id
      - created_at
      - name
      - version
      - aliases
      - dataset_id
      - task
      - target
      - classes
      - positive
      - metric
      - decision
      - metrics
      title: ModelSummary
      description: One version of a named model, as lists show it.
    NewDecision:
      oneOf:
      - $ref: '#/components/schemas/FBeta'
      - $ref: '#/components/schemas/Threshold'
      - $ref: '#/components/schemas/GMean'
      - $ref: '#/components/schemas/MinRecall'
      - $ref: '#/components/schemas/MinPrecision'
      - $ref: '#/components/schemas/AlertRate'
      - $ref: '#/components/schemas/Cost'
      title: NewDecision
      description: The rule that is to become the default.
      discriminator:
        propertyName: rule
        mapping:
          alert_rate: '#/components/schemas/AlertRate'
          cost: '#/components/schemas/Cost'
          f_beta: '#/components/schemas/FBeta'
          g_mean: '#/components/schemas/GMean'
          min_precision: '#/components/schemas/MinPrecision'
          min_recall: '#/components/schemas/MinRecall'
          threshold: '#/components/schemas/Threshold'
    NewKey:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        project:
          type: string
          title: Project
        scope:
          type: string
          enum:
          - predict
          - read
          - write
          - admin
          title: Scope
        revoked_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Revoked At
        secret:
          type: string
          title: Secret
          description: 'Send it as `Authorization: Bearer SECRET`. Shown only once.'
      type: object
      required:
      - id
      - created_at
      - name
      - project
      - scope
      - revoked_at
      - secret
      title: NewKey
    OutlierCondition:
      properties:
        column:
          type: string
          title: Column
        text:
          type: string
          title: Text
          description: The test in words, such as `age >= 61`.
        weight:
          type: number
          title: Weight
          description: The share of randomized isolating paths that use it.
        class_share:
          type: number
          title: Class Share
          description: The share of the row's classmates that also meet it.
      type: object
      required:
      - column
      - text
      - weight
      - class_share
      title: OutlierCondition
      description: A condition that sets a row apart from its class, or with no target from the table.
    OutlierRow:
      properties:
        row:
          type: integer
          title: Row
          description: Its number, from 1.
        id:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
          description: Its cell in `id_column`.
        cells:
          additionalProperties: true
          type: object
          title: Cells
          description: By column; of a very wide table, the first 200.
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Label
        score:
          type: number
          title: Score
        rank:
          type: integer
          title: Rank
        rank_in_class:
          anyOf:
          - type: integer
          - type: 'null'
          title: Rank In Class
        resembles:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Resembles
          description: The commonest class among the closest rows.
        extreme_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Extreme Column
          description: A column where its value is far beyond the rest. Such rows come first, whatever
            their `score`.
        conditions:
          items:
            $ref: '#/components/schemas/OutlierCondition'
          type: array
          title: Conditions
        explanation:
          type: string
          title: Explanation
      type: object
      required:
      - row
      - label
      - score
      - rank
      - rank_in_class
      - resembles
      - conditions
      - explanation
      title: OutlierRow
      description: An unusual row. With no target, the fields about classes are null.
    Outliers:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        target:
          anyOf:
          - type: string
          - type: 'null'
          title: Target
        method:
          type: string
          title: Method
          description: As requested, or `knn` with no target.
        most_outlying:
          type: string
          enum:
          - lowest
          - highest
          title: Most Outlying
          description: Which end of `score`.
        n_rows:
          type: integer
          title: N Rows
        n_scored:
          type: integer
          title: N Scored
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Id Column
          description: The table's first identifier.
        rows:
          items:
            $ref: '#/components/schemas/OutlierRow'
          type: array
          title: Rows
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - target
      - method
      - most_outlying
      - n_rows
      - n_scored
      - rows
      - warnings
      - warning_details
      title: Outliers
      description: Rows that are unusual for their own class or for the table, the most unusual first.
    OutliersRequest:
      properties:
        target:
          anyOf:
          - type: string
          - type: 'null'
          title: Target
          description: The column of classes. Without it, rows are ranked by their distance to the `k`
            nearest, and `method` and `metric` play no part.
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns to leave out.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        memory_budget_mb:
          type: number
          maximum: 1000000000.0
          exclusiveMinimum: 0.0
          title: Memory Budget Mb
          description: The memory to stay within. Of a table that would need more, a weighted sample is
            read.
          default: 4000
        method:
          type: string
          enum:
          - ecodb
          - codb
          - forest
          title: Method
          description: '`ecodb` and `codb` compare a row with its nearest rows; `forest` with the rows
            that share its leaves in a random forest, which ignores irrelevant columns.'
          default: ecodb
        top:
          type: integer
          maximum: 1000.0
          minimum: 1.0
          title: Top
          description: Rows to return. The top three of each class are added to them.
          default: 20
        k:
          type: integer
          maximum: 100.0
          minimum: 1.0
          title: K
          description: Nearest rows, except for `forest`.
          default: 7
        metric:
          type: string
          enum:
          - hvdm
          - gower
          - euclidean
          title: Metric
          description: The distance, for `ecodb` and `codb`.
          default: hvdm
        alpha:
          type: number
          maximum: 1000000000.0
          minimum: 0.0
          title: Alpha
          description: '`codb`''s weight on distance to classmates.'
          default: 100
        beta:
          type: number
          maximum: 1000000000.0
          minimum: 0.0
          title: Beta
          description: '`codb`''s weight on distance to the nearest rows.'
          default: 0.1
        trees:
          type: integer
          maximum: 1000.0
          minimum: 10.0
          title: Trees
          description: Trees, for `forest`.
          default: 300
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
      additionalProperties: false
      type: object
      required:
      - dataset_id
      title: OutliersRequest
      description: A request for the unusual rows of a dataset.
    Page_Alias_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Alias'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Alias]
    Page_Change_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Change'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Change]
    Page_ClassFigures_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/ClassFigures'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[ClassFigures]
    Page_Dataset_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Dataset'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Dataset]
    Page_Job_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Job'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Job]
    Page_Key_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Key'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Key]
    Page_Labels_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Labels'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Labels]
    Page_Method_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Method'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Method]
    Page_ModelSummary_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/ModelSummary'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[ModelSummary]
    Page_PastDecision_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/PastDecision'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[PastDecision]
    Page_ReadableRule_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/ReadableRule'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[ReadableRule]
    Page_ReportSummary_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/ReportSummary'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[ReportSummary]
    Page_Sample_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Sample'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Sample]
    Page_Stream_:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Stream'
          type: array
          title: Items
        total:
          type: integer
          title: Total
        next_offset:
          anyOf:
          - type: integer
          - type: 'null'
          title: Next Offset
          description: The `offset` of the next page, if there is one.
      type: object
      required:
      - items
      - total
      - next_offset
      title: Page[Stream]
    PairTest:
      properties:
        first:
          type: string
          title: First
        second:
          type: string
          title: Second
        wins:
          type: integer
          title: Wins
        ties:
          type: integer
          title: Ties
        losses:
          type: integer
          title: Losses
        difference:
          type: number
          title: Difference
          description: The first's mean score minus the second's.
        test:
          type: string
          enum:
          - wilcoxon
          - corrected_t
          title: Test
        p_value:
          type: number
          title: P Value
          description: Two-sided.
        p_holm:
          type: number
          title: P Holm
          description: Corrected for the number of pairs.
        winner:
          anyOf:
          - type: string
          - type: 'null'
          title: Winner
          description: The better one, if `p_holm` is below `alpha`.
      type: object
      required:
      - first
      - second
      - wins
      - ties
      - losses
      - difference
      - test
      - p_value
      - p_holm
      - winner
      title: PairTest
      description: Two pipelines, the better ranked first, over the datasets or a single dataset's folds.
    Parent:
      properties:
        version:
          type: integer
          title: Version
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
          description: On the same live rows as its child's.
      type: object
      required:
      - version
      - metrics
      title: Parent
      description: The version that another was recalibrated from.
    PastDecision:
      properties:
        number:
          type: integer
          title: Number
        created_at:
          type: string
          format: date-time
          title: Created At
        by:
          anyOf:
          - type: string
          - type: 'null'
          title: By
          description: The name of the API key. Null where none was needed, or before changes were recorded.
        decision:
          additionalProperties: true
          type: object
          title: Decision
        aim:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Aim
          description: The rule that a refit met.
      type: object
      required:
      - number
      - created_at
      - decision
      title: PastDecision
    Performance:
      properties:
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: What is wrong, the gravest first.
          default: []
        warnings:
          items:
            type: string
          type: array
          title: Warnings
          description: What could not be judged, and why.
        n_rows:
          type: integer
          title: N Rows
          description: With or without a true label, each counted once.
        n_labelled:
          type: integer
          title: N Labelled
        n_flagged:
          type: integer
          title: N Flagged
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
          description: Of the decisions as they were made.
        thresholds:
          items:
            type: number
          type: array
          title: Thresholds
          description: Those that they were made at.
          default: []
        training:
          anyOf:
          - $ref: '#/components/schemas/Figures'
          - type: 'null'
          description: On held-out rows, under the present decision.
        present:
          anyOf:
          - $ref: '#/components/schemas/Figures'
          - type: 'null'
          description: On the live rows, under the present decision, if they were decided otherwise.
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
        finding_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Finding Details
          description: Each of `findings`, with its code.
          readOnly: true
      type: object
      required:
      - warnings
      - n_rows
      - n_labelled
      - n_flagged
      - metrics
      - warning_details
      - finding_details
      title: Performance
      description: How the decisions on live rows turned out.
    PeriodActivity:
      properties:
        start:
          anyOf:
          - type: number
          - type: string
            format: date-time
          title: Start
        n_events:
          type: integer
          title: N Events
        n_answered:
          type: integer
          title: N Answered
        n_flagged:
          type: integer
          title: N Flagged
          description: By the first model that answered each event.
        n_labelled:
          type: integer
          title: N Labelled
        n_positive:
          anyOf:
          - type: integer
          - type: 'null'
          title: N Positive
          description: Labels other than the ordinary class.
      type: object
      required:
      - start
      - n_events
      - n_answered
      - n_flagged
      - n_labelled
      - n_positive
      title: PeriodActivity
    PeriodDrift:
      properties:
        start:
          anyOf:
          - type: number
          - type: string
            format: date-time
          title: Start
        n_rows:
          type: integer
          title: N Rows
        drifted:
          items:
            type: string
          type: array
          title: Drifted
          description: The columns that had drifted in this period.
        psi:
          anyOf:
          - type: number
          - type: 'null'
          title: Psi
          description: The largest stability index of any column.
      type: object
      required:
      - start
      - n_rows
      - drifted
      - psi
      title: PeriodDrift
    PeriodPerformance:
      properties:
        start:
          anyOf:
          - type: number
          - type: string
            format: date-time
          title: Start
        n_rows:
          type: integer
          title: N Rows
        n_labelled:
          type: integer
          title: N Labelled
        n_flagged:
          type: integer
          title: N Flagged
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
      type: object
      required:
      - start
      - n_rows
      - n_labelled
      - n_flagged
      - metrics
      title: PeriodPerformance
    PipelineSpec:
      properties:
        resampler:
          $ref: '#/components/schemas/MethodSpec'
          default:
            name: none
            params: {}
        learner:
          $ref: '#/components/schemas/MethodSpec'
          default:
            name: gradient_boosting
            params: {}
        weighting:
          anyOf:
          - $ref: '#/components/schemas/Weighting'
          - type: 'null'
          description: 'For regression: row weights.'
        text:
          type: string
          enum:
          - words
          - scores
          title: Text
          description: 'How it reads free text: word by word, or as the scores of linear models of those
            words, with their topics and length.'
          default: words
      additionalProperties: false
      type: object
      title: PipelineSpec
      description: A resampler, which sees training rows only, followed by a learner.
    Point:
      properties:
        row:
          type: integer
          title: Row
        x:
          type: number
          title: X
        y:
          type: number
          title: Y
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Label
        type:
          anyOf:
          - type: string
            enum:
            - safe
            - borderline
            - rare
            - outlier
          - type: 'null'
          title: Type
          description: Set in a profile.
        origin:
          anyOf:
          - type: string
          - type: 'null'
          title: Origin
          description: Set for a resampled table.
      type: object
      required:
      - row
      - x
      - y
      - label
      title: Point
      description: One row of the picture.
    PostedLabels:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        model_id:
          type: string
          title: Model Id
        name:
          anyOf:
          - type: string
          - type: 'null'
          title: Name
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Id Column
        unlabelled:
          anyOf:
          - type: string
            enum:
            - unknown
            - ordinary
            - random
          - type: 'null'
          title: Unlabelled
        n_rows:
          type: integer
          title: N Rows
        n_labelled:
          type: integer
          title: N Labelled
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - model_id
      - n_rows
      - n_labelled
      - warning_details
      title: PostedLabels
    Prediction:
      properties:
        model:
          type: string
          title: Model
          description: The id of the version that answered.
        threshold:
          anyOf:
          - type: number
          - type: 'null'
          title: Threshold
          description: Null where the decision is not one threshold.
        labels:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Labels
          description: Classification.
        probabilities:
          additionalProperties:
            items:
              type: number
            type: array
          type: object
          title: Probabilities
          description: 'Classification: by label.'
        values:
          items:
            type: number
          type: array
          title: Values
          description: 'Regression: expected values, unless trained for `mae` or `sera`.'
        extreme_values:
          items:
            type: number
          type: array
          title: Extreme Values
          description: 'Regression: the predictions of least SERA, which say how large a rare value would
            be. They do not add up to a total.'
        low:
          items:
            type: number
          type: array
          title: Low
          description: 'Regression: the interval''s start.'
        high:
          items:
            type: number
          type: array
          title: High
          description: 'Regression: the interval''s end.'
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
        side:
          anyOf:
          - type: string
          - type: 'null'
          title: Side
        probability:
          items:
            type: number
          type: array
          title: Probability
          description: 'Regression: of a value on that `side` of `level`.'
        alerts:
          items:
            type: boolean
          type: array
          title: Alerts
          description: 'Regression: whether the decision flags the row.'
        expected_costs:
          items:
            type: number
          type: array
          title: Expected Costs
          description: 'Under a `cost` rule with two prices: what each row''s decision is expected to
            cost.'
        reasons:
          items:
            items:
              $ref: '#/components/schemas/Reason'
            type: array
          type: array
          title: Reasons
          description: 'If asked for: the strongest first, none if not flagged.'
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - model
      - threshold
      - warnings
      - warning_details
      title: Prediction
      description: Lists with one item for each row, in the order sent. Each task has its own fields.
    Problem:
      properties:
        type:
          type: string
          title: Type
        title:
          type: string
          title: Title
        status:
          type: integer
          title: Status
        detail:
          type: string
          title: Detail
          description: The cause, and what to do.
        instance:
          anyOf:
          - type: string
          - type: 'null'
          title: Instance
        errors:
          items:
            $ref: '#/components/schemas/FieldError'
          type: array
          title: Errors
          description: If fields are at fault.
          default: []
      type: object
      required:
      - type
      - title
      - status
      - detail
      title: Problem
      description: An error, as RFC 9457 describes it.
    Profile:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
          default: classification
        target:
          type: string
          title: Target
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Positive
        n_rows:
          type: integer
          title: N Rows
        n_features:
          type: integer
          title: N Features
        classes:
          additionalProperties:
            type: integer
          type: object
          title: Classes
        rare_classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Rare Classes
        imbalance_ratio:
          type: number
          title: Imbalance Ratio
        imbalance_degree:
          type: number
          title: Imbalance Degree
        findings:
          items:
            type: string
          type: array
          title: Findings
        validation:
          anyOf:
          - $ref: '#/components/schemas/SplitScheme'
          - type: 'null'
          description: How training holds rows out.
        example_types:
          additionalProperties:
            type: number
          propertyNames:
            enum:
            - safe
            - borderline
            - rare
            - outlier
          type: object
          title: Example Types
          description: Shares of the positive class.
        example_types_by_class:
          additionalProperties:
            additionalProperties:
              type: number
            propertyNames:
              enum:
              - safe
              - borderline
              - rare
              - outlier
            type: object
          type: object
          title: Example Types By Class
        small_disjuncts:
          $ref: '#/components/schemas/SmallDisjuncts'
        complexity:
          additionalProperties:
            anyOf:
            - type: number
            - type: 'null'
          type: object
          title: Complexity
          description: 22 measures; higher is harder.
        complexity_by_class:
          additionalProperties:
            additionalProperties:
              anyOf:
              - type: number
              - type: 'null'
            type: object
          type: object
          title: Complexity By Class
        complexity_spread:
          additionalProperties:
            $ref: '#/components/schemas/MeasureUncertainty'
          type: object
          title: Complexity Spread
        undefined:
          additionalProperties:
            type: string
          type: object
          title: Undefined
          description: Why a figure is null, by its path.
        sample:
          $ref: '#/components/schemas/SampleSizes'
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        projection:
          $ref: '#/components/schemas/Projection'
        row_types:
          items:
            $ref: '#/components/schemas/RowType'
          type: array
          title: Row Types
        relevance:
          anyOf:
          - $ref: '#/components/schemas/RelevanceCurve'
          - type: 'null'
          description: For regression.
        rare_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Rare Share
          description: For regression.
        rare_region:
          anyOf:
          - $ref: '#/components/schemas/RareRegion'
          - type: 'null'
          description: For regression.
        recommendations:
          items:
            $ref: '#/components/schemas/Recommendation'
          type: array
          title: Recommendations
        baseline:
          type: string
          title: Baseline
          description: 'What `expected_gain` is measured against: a random forest with no resampling.'
          default: smote + random_forest
        history_trial:
          anyOf:
          - $ref: '#/components/schemas/HistoryTrial'
          - type: 'null'
          description: 'For a log: what `history` would gain.'
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - target
      - positive
      - n_rows
      - n_features
      - classes
      - rare_classes
      - imbalance_ratio
      - imbalance_degree
      - findings
      - example_types
      - example_types_by_class
      - small_disjuncts
      - complexity
      - complexity_by_class
      - complexity_spread
      - undefined
      - sample
      - warnings
      - projection
      - row_types
      - recommendations
      - warning_details
      title: Profile
      description: Why a table is hard, and what to try on it.
    ProfileRequest:
      properties:
        target:
          type: string
          title: Target
          description: The column that holds the class or number to predict.
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns to leave out.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        memory_budget_mb:
          type: number
          maximum: 1000000000.0
          exclusiveMinimum: 0.0
          title: Memory Budget Mb
          description: The memory to stay within. Of a table that would need more, a weighted sample is
            read.
          default: 4000
        validation:
          type: string
          enum:
          - auto
          - shuffled
          title: Validation
          description: '`auto` finds a time order or subjects that come back, and tests on later rows
            or new subjects. `shuffled` takes the rows as independent.'
          default: auto
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: A column, such as a patient, whose rows are tested together. It is no feature.
        time:
          anyOf:
          - type: string
          - type: 'null'
          title: Time
          description: A column of dates or numbers. Rows are tested by fits on earlier rows only.
        gap:
          type: number
          minimum: 0.0
          title: Gap
          description: 'Time left out between a fit''s rows and its test: days for dates, otherwise in
            the units of `time`.'
          default: 0
        coordinates:
          items:
            type: string
          type: array
          maxItems: 3
          title: Coordinates
          description: Columns of a position. Whole blocks of space are tested together.
        weight:
          anyOf:
          - type: string
          - type: 'null'
          title: Weight
          description: A column that says how much each row counts. It is no feature.
        task:
          anyOf:
          - type: string
            enum:
            - classification
            - regression
          - type: 'null'
          title: Task
          description: By default, inferred from the target.
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
          description: The class of interest; by default, the rarest.
        relevance:
          anyOf:
          - $ref: '#/components/schemas/RelevanceSpec'
          - type: 'null'
          description: 'For regression: which values are rare. By default, the boxplot''s outliers.'
        sample_size:
          anyOf:
          - type: integer
            maximum: 8000.0
            minimum: 200.0
          - type: 'null'
          title: Sample Size
          description: Rows whose neighbours are measured for complexity. By default every row of a table
            of up to 5,000, and 2,000 rows of a larger one.
        trial_fits:
          type: boolean
          title: Trial Fits
          description: Whether to try pipelines for a few seconds. Without that, the recommendations rest
            on the table's measures alone.
          default: true
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
      additionalProperties: false
      type: object
      required:
      - target
      - dataset_id
      title: ProfileRequest
      description: A request to characterize a dataset.
    Projection:
      properties:
        x_columns:
          items:
            type: string
          type: array
          title: X Columns
          description: The columns that weigh most on `x`.
        y_columns:
          items:
            type: string
          type: array
          title: Y Columns
        points:
          items:
            $ref: '#/components/schemas/Point'
          type: array
          title: Points
      type: object
      required:
      - x_columns
      - y_columns
      - points
      title: Projection
      description: 'Rows on two axes: `x` best separates the positive class, `y` spreads the rows most.'
    Promotion:
      properties:
        version:
          type: integer
          exclusiveMaximum: 1000000000.0
          minimum: 1.0
          title: Version
          description: The version that the alias is to mean.
      additionalProperties: false
      type: object
      required:
      - version
      title: Promotion
    Protocol:
      properties:
        repeats:
          type: integer
          maximum: 20.0
          minimum: 1.0
          title: Repeats
          default: 1
        folds:
          type: integer
          maximum: 20.0
          minimum: 2.0
          title: Folds
          default: 5
      additionalProperties: false
      type: object
      title: Protocol
      description: Cross-validation, repeated on fresh folds. Periods of time cannot be dealt afresh.
    RareRegion:
      properties:
        rare_rmse:
          type: number
          title: Rare Rmse
        ordinary_rmse:
          type: number
          title: Ordinary Rmse
        shortfall:
          type: number
          title: Shortfall
          description: 'How far the guesses of rare values fall back: 0 not at all, 1 to the median.'
        rare_neighbors:
          type: number
          title: Rare Neighbors
          description: The share of rare rows' neighbours that are rare.
      type: object
      required:
      - rare_rmse
      - ordinary_rmse
      - shortfall
      - rare_neighbors
      title: RareRegion
      description: How well the mean of its five nearest rows guesses a row's value.
    RareShare:
      properties:
        training:
          type: number
          title: Training
          description: At the weights and prevalence of training.
        estimate:
          $ref: '#/components/schemas/Estimate'
          description: In these rows, from their scores alone.
        has_changed:
          type: boolean
          title: Has Changed
      type: object
      required:
      - training
      - estimate
      - has_changed
      title: RareShare
      description: The share of the positive class, or of values that pass the level.
    ReadableRule:
      properties:
        text:
          type: string
          title: Text
        conditions:
          items:
            type: string
          type: array
          title: Conditions
        prediction:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Prediction
        n_rows:
          type: integer
          title: N Rows
          description: Training rows that the rule covers, after any resampling.
        counts:
          additionalProperties:
            type: integer
          type: object
          title: Counts
          description: Those rows by class.
        imbalance_ratio:
          anyOf:
          - type: number
          - type: 'null'
          title: Imbalance Ratio
          description: Covered rows of other classes for each row of the rule's class; null for regression
            and when the rule covers no row of its class.
        member:
          type: integer
          title: Member
          description: The position of the rule's pipeline in the blend, from 1.
        details:
          additionalProperties:
            type: number
          type: object
          title: Details
      type: object
      required:
      - text
      - conditions
      - prediction
      - n_rows
      - counts
      - imbalance_ratio
      - member
      - details
      title: ReadableRule
      description: One rule of a model, in the column names and units of its table.
    Readiness:
      properties:
        status:
          type: string
          enum:
          - ok
          - degraded
          title: Status
          description: '`degraded` while the database is unreachable and only loaded models answer.'
      type: object
      required:
      - status
      title: Readiness
    Reason:
      properties:
        column:
          type: string
          title: Column
        value:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Value
          description: The row's own; null for a missing value.
        contribution:
          type: number
          title: Contribution
          description: Its Shapley value, as an explanation gives it.
      type: object
      required:
      - column
      - value
      - contribution
      title: Reason
      description: A column that pushed a row towards being flagged.
    Recommendation:
      properties:
        resampler:
          $ref: '#/components/schemas/MethodSpec'
        learner:
          $ref: '#/components/schemas/MethodSpec'
        weighting:
          anyOf:
          - $ref: '#/components/schemas/Weighting'
          - type: 'null'
          description: 'For regression: row weights.'
        text:
          type: string
          enum:
          - words
          - scores
          title: Text
          description: 'How it reads free text: word by word, or as the scores of linear models of those
            words, with their topics and length.'
          default: words
        expected_gain:
          anyOf:
          - type: number
          - type: 'null'
          title: Expected Gain
          description: Its expected gain on new rows over the profile's `baseline`. Null if no trial fit
            beat chance.
        resampling_gain:
          anyOf:
          - type: number
          - type: 'null'
          title: Resampling Gain
          description: Its expected gain over the same learner with no resampling. Null if it does not
            resample.
        trial_score:
          anyOf:
          - type: number
          - type: 'null'
          title: Trial Score
          description: Its average precision or RMSE in the trial fits. Null if it was not tried.
        reason:
          type: string
          title: Reason
      type: object
      required:
      - resampler
      - learner
      - expected_gain
      - reason
      title: Recommendation
      description: 'A pipeline that should do well on this table. A gain of 0.1 means 10% more average

        precision or, for a numeric target, 10% less RMSE.'
    RefitRequest:
      properties:
        since:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Since
          description: Only labels posted, or a stream's events, from then on.
        until:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Until
          description: Only events before this time.
        label_delay:
          anyOf:
          - type: number
            minimum: 0.0
          - type: 'null'
          title: Label Delay
          description: By default, the stream's.
        as_of:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: As Of
          description: The time by which labels are due. By default, that of the newest event.
        stream:
          anyOf:
          - type: string
          - type: 'null'
          title: Stream
          description: Take the answers and labels from this stream, not from posts.
        unlabelled:
          anyOf:
          - type: string
            enum:
            - unknown
            - ordinary
            - random
          - type: 'null'
          title: Unlabelled
          description: 'What a row without a label is: `unknown`; `ordinary`, where only rare rows get
            reported; or `random`, where a random few of each decision''s rows were labelled. By default,
            as each post said.'
        what:
          type: string
          enum:
          - threshold
          - calibration
          title: What
          description: A threshold moves this version's decision; a calibration makes a new version.
        decision:
          anyOf:
          - oneOf:
            - $ref: '#/components/schemas/FBeta'
            - $ref: '#/components/schemas/Threshold'
            - $ref: '#/components/schemas/GMean'
            - $ref: '#/components/schemas/MinRecall'
            - $ref: '#/components/schemas/MinPrecision'
            - $ref: '#/components/schemas/AlertRate'
            - $ref: '#/components/schemas/Cost'
            discriminator:
              propertyName: rule
              mapping:
                alert_rate: '#/components/schemas/AlertRate'
                cost: '#/components/schemas/Cost'
                f_beta: '#/components/schemas/FBeta'
                g_mean: '#/components/schemas/GMean'
                min_precision: '#/components/schemas/MinPrecision'
                min_recall: '#/components/schemas/MinRecall'
                threshold: '#/components/schemas/Threshold'
          - type: 'null'
          title: Decision
          description: By default, the model's last rule.
        preview:
          type: boolean
          title: Preview
          description: Say what would come of it, and store nothing.
          default: false
      additionalProperties: false
      type: object
      required:
      - what
      title: RefitRequest
    Refitted:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        version:
          type: integer
          title: Version
        aliases:
          items:
            type: string
          type: array
          title: Aliases
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
        target:
          type: string
          title: Target
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
        metric:
          type: string
          title: Metric
          description: What the search optimized.
        decision:
          anyOf:
          - additionalProperties: true
            type: object
          - type: 'null'
          title: Decision
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
        is_held_back:
          type: boolean
          title: Is Held Back
          description: Whether the bare name passes over it.
          default: false
        parent:
          anyOf:
          - $ref: '#/components/schemas/Parent'
          - type: 'null'
          description: Only for a recalibrated version, whose metrics are of live rows.
        aim:
          additionalProperties: true
          type: object
          title: Aim
          description: The rule that was met on the live rows.
        before:
          $ref: '#/components/schemas/Figures'
          description: On the live rows, under the decision until now.
        after:
          $ref: '#/components/schemas/Figures'
          description: On the same rows, under the new one.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - name
      - version
      - aliases
      - dataset_id
      - task
      - target
      - classes
      - positive
      - metric
      - decision
      - metrics
      - aim
      - before
      - after
      - warnings
      - warning_details
      title: Refitted
      description: The version as the refit leaves it. A preview has the id and number of the present
        one.
    RelevanceCurve:
      properties:
        method:
          type: string
          title: Method
        points:
          items:
            prefixItems:
            - type: number
            - type: number
            - type: number
            type: array
            maxItems: 3
            minItems: 3
          type: array
          title: Points
          description: Value, relevance and slope.
        threshold:
          type: number
          title: Threshold
        rare_ranges:
          items:
            prefixItems:
            - anyOf:
              - type: number
              - type: 'null'
            - anyOf:
              - type: number
              - type: 'null'
            type: array
            maxItems: 2
            minItems: 2
          type: array
          title: Rare Ranges
          description: Null is no end.
        values:
          items:
            type: number
          type: array
          title: Values
        relevance:
          items:
            type: number
          type: array
          title: Relevance
          description: At each of `values`.
        bin_edges:
          items:
            type: number
          type: array
          title: Bin Edges
        bin_counts:
          items:
            type: integer
          type: array
          title: Bin Counts
      type: object
      required:
      - method
      - points
      - threshold
      - rare_ranges
      - values
      - relevance
      - bin_edges
      - bin_counts
      title: RelevanceCurve
      description: How much each value of a numeric target matters, beside the target's histogram.
    RelevanceSpec:
      properties:
        method:
          anyOf:
          - type: string
            enum:
            - boxplot
            - adjusted_boxplot
            - density
          - type: 'null'
          title: Method
          description: By default `boxplot`, or `density` where that finds no outliers.
        tails:
          type: string
          enum:
          - high
          - low
          - both
          title: Tails
          description: Which extremes matter.
          default: both
        points:
          anyOf:
          - items:
              items:
                type: number
              type: array
              maxItems: 3
              minItems: 2
            type: array
            maxItems: 100
            minItems: 2
          - type: 'null'
          title: Points
          description: 'Your own curve in place of a method: [value, relevance] or [value, relevance,
            slope], by rising value.'
        threshold:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Threshold
          description: The relevance from which a row is rare.
          default: 0.5
      additionalProperties: false
      type: object
      title: RelevanceSpec
      description: Which values of a numeric target are the rare and costly ones.
    ReportSummary:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      title: ReportSummary
      description: Where a result came from. Reading it by its id adds the findings.
    Resampling:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        source_id:
          type: string
          title: Source Id
          description: The dataset examined; of several, the first.
        request:
          additionalProperties: true
          type: object
          title: Request
          description: The body that asked for it.
        before:
          additionalProperties:
            type: integer
          type: object
          title: Before
          description: Rows of each class, or `ordinary` and `rare` ones.
        after:
          additionalProperties:
            type: integer
          type: object
          title: After
          description: The same counts in the result.
        withheld:
          items:
            type: integer
          type: array
          title: Withheld
          description: The rows that k-INOS hid from its oversampler.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        histogram:
          anyOf:
          - $ref: '#/components/schemas/Histogram'
          - type: 'null'
          description: Null for classes.
        dataset_id:
          type: string
          title: Dataset Id
          description: The new dataset.
        projection:
          anyOf:
          - $ref: '#/components/schemas/BeforeAfter'
          - type: 'null'
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - id
      - created_at
      - source_id
      - request
      - before
      - after
      - withheld
      - warnings
      - dataset_id
      - projection
      - warning_details
      title: Resampling
      description: What a resampling did, and the dataset that it made.
    ResamplingRequest:
      properties:
        target:
          type: string
          title: Target
          description: The column that holds the class or number to predict.
        resampler:
          anyOf:
          - $ref: '#/components/schemas/MethodSpec'
          - type: 'null'
          description: A resampler from the catalogue; by default `smote`, or for numbers `smoter`.
        task:
          anyOf:
          - type: string
            enum:
            - classification
            - regression
          - type: 'null'
          title: Task
          description: By default, inferred from the target.
        ignore:
          items:
            type: string
          type: array
          title: Ignore
          description: Columns that are no features. A new row takes its parent's cells in them.
        weight:
          anyOf:
          - type: string
          - type: 'null'
          title: Weight
          description: A column of row weights. A new row takes its parent's.
        time:
          anyOf:
          - type: string
          - type: 'null'
          title: Time
          description: A column of dates or numbers, for a resampler's `recency`.
        seed:
          type: integer
          exclusiveMaximum: 4294967296.0
          minimum: 0.0
          title: Seed
          description: Fixes every random choice.
          default: 0
        time_budget_s:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Time Budget S
          description: Give up after this many seconds; by default, never.
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        projection:
          type: boolean
          title: Projection
          description: Also place the rows before and after on two axes, to plot.
          default: false
      additionalProperties: false
      type: object
      required:
      - target
      - dataset_id
      title: ResamplingRequest
      description: A request to resample a dataset into a new one.
    RetrainRequest:
      properties:
        since:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Since
          description: Only events from this time on.
        until:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Until
          description: Only events before this time.
        label_delay:
          anyOf:
          - type: number
            minimum: 0.0
          - type: 'null'
          title: Label Delay
          description: By default, the stream's.
        as_of:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: As Of
          description: The time by which labels are due. By default, that of the newest event.
        stream:
          anyOf:
          - type: string
          - type: 'null'
          title: Stream
          description: Learn from its events that are due.
        dataset_id:
          anyOf:
          - type: string
          - type: 'null'
          title: Dataset Id
          description: Learn from this dataset.
        alias:
          anyOf:
          - type: string
            pattern: ^[A-Za-z][A-Za-z0-9_-]{0,49}$
          - type: 'null'
          title: Alias
          description: Compare with the version under this alias, and take it over unless worse.
        holdout:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Holdout
          description: Of the rows that the live version did not learn from, the share that the new one
            does not either. The two are compared on those.
          default: 0.3333333333333333
        tolerance:
          type: number
          minimum: 0.0
          title: Tolerance
          description: How much of the metric the new version may lose.
          default: 0
        time_budget_s:
          anyOf:
          - type: number
            maximum: 86400.0
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Time Budget S
          description: By default, that of the first request.
      additionalProperties: false
      type: object
      title: RetrainRequest
      description: With no `stream` or `dataset_id`, the stream that the model answers.
    RowExplanation:
      properties:
        prediction:
          type: number
          title: Prediction
          description: The probability of the explained class, or the value.
        score:
          type: number
          title: Score
          description: The prediction on the explanation's scale.
        baseline:
          type: number
          title: Baseline
          description: The mean score of the background rows.
        contributions:
          additionalProperties:
            type: number
          type: object
          title: Contributions
          description: Shapley values, the largest first.
      type: object
      required:
      - prediction
      - score
      - baseline
      - contributions
      title: RowExplanation
      description: '`baseline` and `contributions` add up to `score`.'
    RowToLabel:
      properties:
        row:
          type: integer
          title: Row
          description: Its number, from 1.
        id:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
          description: Its cell in `id_column`.
        cells:
          additionalProperties: true
          type: object
          title: Cells
          description: By column; of a very wide table, the first 200.
        why:
          type: string
          enum:
          - uncertain
          - similar
          - unusual
          - random
          title: Why
          description: '`uncertain`: the labels so far leave its class open. `similar`: it is like the
            rows of the only class so far. `unusual`: it is unlike the rest of the table.'
      type: object
      required:
      - row
      - why
      title: RowToLabel
      description: A row whose label would teach much.
    RowType:
      properties:
        row:
          type: integer
          title: Row
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Label
        type:
          type: string
          enum:
          - safe
          - borderline
          - rare
          - outlier
          title: Type
      type: object
      required:
      - row
      - label
      - type
      title: RowType
      description: How well a row's five nearest rows agree with its class.
    Sample:
      properties:
        name:
          type: string
          title: Name
        target:
          type: string
          title: Target
        summary:
          type: string
          title: Summary
      type: object
      required:
      - name
      - target
      - summary
      title: Sample
      description: A generated table.
    SampleSizes:
      properties:
        n_rows:
          type: integer
          title: N Rows
          description: Rows behind the neighbour measures of complexity.
        classes:
          additionalProperties:
            type: integer
          type: object
          title: Classes
        typed:
          additionalProperties:
            type: integer
          type: object
          title: Typed
          description: Rows that have an example type.
        is_whole_table:
          type: boolean
          title: Is Whole Table
      type: object
      required:
      - n_rows
      - classes
      - typed
      - is_whole_table
      title: SampleSizes
      description: How many rows of each class were examined one by one.
    Score:
      properties:
        dataset:
          type: string
          title: Dataset
        pipeline:
          type: string
          title: Pipeline
        value:
          anyOf:
          - type: number
          - type: 'null'
          title: Value
          description: The mean over the folds in which it is defined.
        folds:
          items:
            anyOf:
            - type: number
            - type: 'null'
          type: array
          title: Folds
          description: Repeat after repeat; the same for all pipelines.
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: Why there is no value.
      type: object
      required:
      - dataset
      - pipeline
      - value
      - folds
      title: Score
      description: One pipeline on one dataset.
    Segment:
      properties:
        column:
          type: string
          title: Column
        value:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Value
          description: Null for the rows with a missing value in the column.
        n_rows:
          type: integer
          title: N Rows
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
        ratios:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Ratios
          description: Its rates over those of the column's largest segment, which has none.
      type: object
      required:
      - column
      - value
      - n_rows
      - metrics
      - ratios
      title: Segment
      description: The rows that share a category, a band of a number or a period of a date.
    SmallDisjuncts:
      properties:
        share:
          type: number
          title: Share
          description: Rare rows that fall in a tree leaf of at most 5 rows.
        share_by_class:
          additionalProperties:
            type: number
          type: object
          title: Share By Class
        tree_recall:
          additionalProperties:
            type: number
          type: object
          title: Tree Recall
          description: Held-out rows that the trees get right.
        error_concentration:
          anyOf:
          - type: number
          - type: 'null'
          title: Error Concentration
          description: From -1 to 1; near 1 when the smallest leaves make most of the errors.
        subclusters:
          additionalProperties:
            $ref: '#/components/schemas/Subclusters'
          type: object
          title: Subclusters
        candidates:
          items:
            $ref: '#/components/schemas/Disjunct'
          type: array
          title: Candidates
        suspected_noise:
          items:
            $ref: '#/components/schemas/SuspectRow'
          type: array
          title: Suspected Noise
      type: object
      required:
      - share
      - share_by_class
      - tree_recall
      - error_concentration
      - subclusters
      - candidates
      - suspected_noise
      title: SmallDisjuncts
      description: How much of the rare classes lies in small pockets, and which rows are merely odd.
    SnapshotRequest:
      properties:
        since:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Since
          description: Only events from this time on.
        until:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Until
          description: Only events before this time.
        label_delay:
          anyOf:
          - type: number
            minimum: 0.0
          - type: 'null'
          title: Label Delay
          description: By default, the stream's.
        as_of:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: As Of
          description: The time by which labels are due. By default, that of the newest event.
        name:
          anyOf:
          - type: string
            maxLength: 255
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f-\x9f]*$
          - type: 'null'
          title: Name
          description: The dataset's name. By default, the stream's.
      additionalProperties: false
      type: object
      title: SnapshotRequest
    SplitScheme:
      properties:
        scheme:
          type: string
          enum:
          - stratified
          - grouped
          - time
          - spatial
          title: Scheme
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: How and why, in words.
        time:
          items:
            type: string
          type: array
          title: Time
          description: The columns that order the rows.
          default: []
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: The column whose values are tested whole.
      type: object
      required:
      - scheme
      title: SplitScheme
      description: How a table's rows are held out, and why.
    Stream:
      properties:
        id:
          type: string
          title: Id
        created_at:
          type: string
          format: date-time
          title: Created At
        name:
          type: string
          title: Name
        dataset_id:
          type: string
          title: Dataset Id
        time:
          type: string
          title: Time
        target:
          type: string
          title: Target
        id_column:
          anyOf:
          - type: string
          - type: 'null'
          title: Id Column
          description: The `id` that the stream was started with.
        unlabelled:
          type: string
          enum:
          - unknown
          - ordinary
          title: Unlabelled
        ordinary:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Ordinary
        label_delay:
          anyOf:
          - type: number
          - type: 'null'
          title: Label Delay
        keep_for:
          anyOf:
          - type: number
          - type: 'null'
          title: Keep For
        columns:
          items:
            $ref: '#/components/schemas/Column'
          type: array
          title: Columns
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
          description: The labels that are taken. Empty if any is.
        n_events:
          type: integer
          title: N Events
        n_labelled:
          type: integer
          title: N Labelled
        oldest:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Oldest
          description: The time of the earliest event.
        newest:
          anyOf:
          - type: number
          - type: string
            format: date-time
          - type: 'null'
          title: Newest
        last_event_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Last Event At
          description: When an event last arrived.
        last_label_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Last Label At
        models:
          items:
            type: string
          type: array
          title: Models
          description: The ids of the versions that have answered.
      type: object
      required:
      - id
      - created_at
      - name
      - dataset_id
      - time
      - target
      - id_column
      - unlabelled
      - ordinary
      - label_delay
      - keep_for
      - columns
      - classes
      - n_events
      - n_labelled
      - oldest
      - newest
      - last_event_at
      - last_label_at
      - models
      title: Stream
      description: A named log of events.
    StreamDrift:
      properties:
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: What is wrong, the gravest first.
          default: []
        warnings:
          items:
            type: string
          type: array
          title: Warnings
          description: What could not be judged, and why.
        n_rows:
          type: integer
          title: N Rows
        columns:
          items:
            $ref: '#/components/schemas/ColumnDrift'
          type: array
          title: Columns
          description: The most changed first.
        rare_share:
          anyOf:
          - $ref: '#/components/schemas/RareShare'
          - type: 'null'
        alert_rate:
          anyOf:
          - $ref: '#/components/schemas/AlertShare'
          - type: 'null'
        period:
          type: number
          title: Period
        periods:
          items:
            $ref: '#/components/schemas/PeriodDrift'
          type: array
          title: Periods
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
        finding_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Finding Details
          description: Each of `findings`, with its code.
          readOnly: true
      type: object
      required:
      - warnings
      - n_rows
      - columns
      - rare_share
      - period
      - periods
      - warning_details
      - finding_details
      title: StreamDrift
      description: How the events that a version answered differ from its training rows.
    StreamPerformance:
      properties:
        findings:
          items:
            type: string
          type: array
          title: Findings
          description: What is wrong, the gravest first.
          default: []
        warnings:
          items:
            type: string
          type: array
          title: Warnings
          description: What could not be judged, and why.
        n_rows:
          type: integer
          title: N Rows
          description: With or without a true label, each counted once.
        n_labelled:
          type: integer
          title: N Labelled
        n_flagged:
          type: integer
          title: N Flagged
        metrics:
          additionalProperties:
            $ref: '#/components/schemas/Estimate'
          type: object
          title: Metrics
          description: Of the decisions as they were made.
        thresholds:
          items:
            type: number
          type: array
          title: Thresholds
          description: Those that they were made at.
          default: []
        training:
          anyOf:
          - $ref: '#/components/schemas/Figures'
          - type: 'null'
          description: On held-out rows, under the present decision.
        present:
          anyOf:
          - $ref: '#/components/schemas/Figures'
          - type: 'null'
          description: On the live rows, under the present decision, if they were decided otherwise.
        label_delay:
          type: number
          title: Label Delay
        n_waiting:
          type: integer
          title: N Waiting
          description: Answered events whose labels are not yet due.
        period:
          type: number
          title: Period
        periods:
          items:
            $ref: '#/components/schemas/PeriodPerformance'
          type: array
          title: Periods
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
        finding_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Finding Details
          description: Each of `findings`, with its code.
          readOnly: true
      type: object
      required:
      - warnings
      - n_rows
      - n_labelled
      - n_flagged
      - metrics
      - label_delay
      - n_waiting
      - period
      - periods
      - warning_details
      - finding_details
      title: StreamPerformance
      description: How a version's answers in a stream turned out, on the events whose labels are due.
    StreamRequest:
      properties:
        time:
          type: string
          title: Time
          description: The column of dates or numbers that orders the events.
        target:
          type: string
          title: Target
          description: The column of labels, which may come later than the event.
        id:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
          description: A column that identifies an event. Late labels need it, and it makes a repeated
            event count once.
        unlabelled:
          type: string
          enum:
          - unknown
          - ordinary
          title: Unlabelled
          description: What an event is once its label is due and none came.
          default: unknown
        ordinary:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Ordinary
          description: The class that `ordinary` means; by default, the commonest.
        label_delay:
          anyOf:
          - type: number
            minimum: 0.0
          - type: 'null'
          title: Label Delay
          description: 'How long after an event its label is due: days for dates, otherwise in the units
            of `time`. By default, what the stream''s models were trained with.'
        keep_for:
          anyOf:
          - type: number
            exclusiveMinimum: 0.0
          - type: 'null'
          title: Keep For
          description: Events this much older than the newest are deleted, in the units of `label_delay`.
            By default all are kept.
        dataset_id:
          type: string
          title: Dataset Id
          description: The `id` that the upload answered with.
        name:
          type: string
          title: Name
      additionalProperties: false
      type: object
      required:
      - time
      - target
      - dataset_id
      - name
      title: StreamRequest
      description: Starts a stream with a dataset's columns and rows.
    Subclusters:
      properties:
        sizes:
          items:
            type: integer
          type: array
          title: Sizes
        size_ratio:
          type: number
          title: Size Ratio
          description: Largest clump over smallest.
        silhouette:
          anyOf:
          - type: number
          - type: 'null'
          title: Silhouette
          description: Null when the class is one clump.
      type: object
      required:
      - sizes
      - size_ratio
      - silhouette
      title: Subclusters
      description: The clumps that one rare class falls into.
    SubjectScores:
      properties:
        column:
          type: string
          title: Column
        share_new:
          type: number
          title: Share New
          description: The share of held-out rows whose subject was new.
        known:
          anyOf:
          - type: number
          - type: 'null'
          title: Known
          description: Null if these rows do not define the metric.
        new:
          anyOf:
          - type: number
          - type: 'null'
          title: New
          description: Null if these rows do not define the metric.
      type: object
      required:
      - column
      - share_new
      - known
      - new
      title: SubjectScores
      description: The report's `metric`, apart for the subjects that a fit had seen and those it had
        not.
    SuspectRow:
      properties:
        row:
          type: integer
          title: Row
        label:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Label
        resembles:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          title: Resembles
      type: object
      required:
      - row
      - label
      - resembles
      title: SuspectRow
      description: A row that sits alone among another class, so that its label may be wrong.
    Target:
      properties:
        task:
          type: string
          enum:
          - classification
          - regression
          title: Task
        classes:
          items:
            anyOf:
            - type: boolean
            - type: integer
            - type: number
            - type: string
          type: array
          title: Classes
        counts:
          items:
            type: integer
          type: array
          title: Counts
          description: The rows of each of `classes`.
        positive:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Positive
          description: The rarest class.
        warnings:
          items:
            type: string
          type: array
          title: Warnings
        warning_details:
          items:
            $ref: '#/components/schemas/WarningDetail'
          type: array
          title: Warning Details
          description: Each of `warnings`, with its code.
          readOnly: true
      type: object
      required:
      - task
      - warnings
      - warning_details
      title: Target
      description: What predicting a column would mean.
    Threshold:
      properties:
        prevalence:
          anyOf:
          - type: number
            exclusiveMaximum: 1.0
            minimum: 1.0e-12
          - additionalProperties:
              type: number
              exclusiveMaximum: 1.0
              minimum: 1.0e-12
            type: object
          - type: 'null'
          title: Prevalence
          description: The positive class's share of the traffic, or shares by label, where they differ
            from the upload's. Classes left out keep their proportions.
        level:
          anyOf:
          - type: number
          - type: 'null'
          title: Level
          description: 'Regression: the value whose passing is the event to decide on. By default, where
            the rare values begin.'
        side:
          anyOf:
          - type: string
            enum:
            - above
            - below
          - type: 'null'
          title: Side
          description: 'Regression: whether the event is a value at or above `level`, or at or below it.
            By default above, unless only low values are rare.'
        coverage:
          anyOf:
          - type: number
            maximum: 0.999
            minimum: 0.1
          - type: 'null'
          title: Coverage
          description: 'Regression: the share of values that the intervals hold, 0.9 by default.'
        rule:
          type: string
          const: threshold
          title: Rule
          default: threshold
        value:
          type: number
          maximum: 1.0
          minimum: 0.0
          title: Value
          description: The least probability that is flagged.
      additionalProperties: false
      type: object
      required:
      - value
      title: Threshold
      description: Flag the rows whose probability is `value` or more.
    Top:
      properties:
        n:
          type: integer
          maximum: 1000000000.0
          minimum: 1.0
          title: N
          description: The most rows of each group.
        by:
          type: string
          enum:
          - risk
          - expected_loss
          title: By
          description: Risk is the probability of the positive class, or of passing the level. Expected
            loss is the risk times `amount`, and the default if that is given.
          default: risk
        amount:
          anyOf:
          - type: string
          - type: 'null'
          title: Amount
          description: The column of what is at stake. By default the decision's cost of a miss or, for
            regression, the predicted value itself is the expected loss.
        per:
          anyOf:
          - items:
              type: string
            type: array
          - type: string
          title: Per
          description: Columns, such as a date or a branch, whose values each get their own rows.
        period:
          type: string
          enum:
          - hour
          - day
          - week
          - month
          title: Period
          description: What a date in `per` is cut into. Weeks start on Monday.
          default: day
      additionalProperties: false
      type: object
      required:
      - n
      title: Top
      description: 'The `n` rows of highest risk or expected loss, overall or in each group. Ties go to
        earlier.


        Examples

        --------

        >>> from counterpoise.scoring import Top

        >>> Top(n=100, amount="amount", per="time").by

        ''expected_loss'''
    Validation:
      properties:
        scheme:
          type: string
          enum:
          - stratified
          - grouped
          - time
          - spatial
          title: Scheme
        reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Reason
          description: How and why, in words.
        time:
          items:
            type: string
          type: array
          title: Time
          description: The columns that order the rows.
          default: []
        group:
          anyOf:
          - type: string
          - type: 'null'
          title: Group
          description: The column whose values are tested whole.
        n_folds:
          type: integer
          title: N Folds
          description: The folds that were tested.
        n_rows:
          type: integer
          title: N Rows
          description: The held-out rows.
        subjects:
          items:
            $ref: '#/components/schemas/SubjectScores'
          type: array
          title: Subjects
          description: For each column of subjects of which both kinds were held out.
          default: []
      type: object
      required:
      - scheme
      - n_folds
      - n_rows
      title: Validation
      description: Which rows the metrics come from.
    WarningDetail:
      properties:
        code:
          type: string
          title: Code
          description: Stays the same when the wording changes.
        message:
          type: string
          title: Message
          description: The sentence in `warnings`.
        fields:
          additionalProperties: true
          type: object
          title: Fields
          description: What the sentence speaks of.
          default: {}
      type: object
      required:
      - code
      - message
      title: WarningDetail
    WeakSpot:
      properties:
        column:
          type: string
          title: Column
        value:
          anyOf:
          - type: boolean
          - type: integer
          - type: number
          - type: string
          - type: 'null'
          title: Value
        n_rows:
          type: integer
          title: N Rows
        metric:
          type: string
          title: Metric
        estimate:
          $ref: '#/components/schemas/Estimate'
        elsewhere:
          type: number
          title: Elsewhere
          description: The metric's mean over the column's other segments.
        p_value:
          type: number
          title: P Value
          description: Adjusted for the number of tests, by Bonferroni's rule.
      type: object
      required:
      - column
      - value
      - n_rows
      - metric
      - estimate
      - elsewhere
      - p_value
      title: WeakSpot
      description: A segment that does worse than the rest of its column by more than chance explains.
    Weighting:
      properties:
        relevance:
          type: boolean
          title: Relevance
          description: Weigh a row by its value's relevance.
          default: true
        floor:
          type: number
          maximum: 1.0
          exclusiveMinimum: 0.0
          title: Floor
          description: The least relevance weight.
          default: 0.05
        density:
          type: boolean
          title: Density
          description: Weigh a row up where few rows have inputs like its own.
          default: false
      additionalProperties: false
      type: object
      title: Weighting
      description: How much each training row counts to a learner of values.
  securitySchemes:
    key:
      type: http
      scheme: bearer
