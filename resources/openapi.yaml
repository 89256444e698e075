openapi: '3.1.0'

info:
  title: Laneway
  version: '1'
  license: {name: 'GNU GPL, version 3 or later', identifier: GPL-3.0-or-later}
  description: >-
    The HTTP API of a Laneway broker. The routes under /api/v1/ops are the operations API, which the consoles and
    lanectl use. There, names travel in the query or the body, an unknown parameter is refused, a payload is a
    string that holds its exact text, an unknown figure is null, and queue mode is the group __QUEUE_MODE__. The
    other routes are those of Queen MQ, with additions. x-access is the level that a route needs when the broker
    has authentication.

servers: [{url: /}]

security: [{}, {bearer: []}]

tags: [{name: Overview, description: The state of the cell.},
  {name: Queues and groups, description: 'Lag, partitions and leases, and why something is not moving.'},
  {name: Browsing, description: 'Messages, traces and state. Nothing here takes a lease.'},
  {name: Dead letters, description: Messages that a group gave up on.},
  {name: Actions, description: 'Every change is previewed, then applied, and leaves an audit record.'}, {name: Files, description: Export and import.},
  {name: Description, description: This document.}]

paths:
  /api/v1/ops/me:
    get:
      operationId: getMe
      tags: [Overview]
      x-access: readOnly
      summary: 'The version, and what the caller may do'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Me'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/summary:
    get:
      operationId: getSummary
      tags: [Overview]
      x-access: readOnly
      summary: The cell at a glance
      description: 'Also answers while the database is away, with the last figures or nulls.'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Summary'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/findings:
    get:
      operationId: listFindings
      tags: [Overview]
      x-access: readOnly
      summary: 'What needs attention, worst first'
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: snoozed, in: query, description: List the snoozed ones., schema: {type: boolean}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/FindingPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/thresholds:
    get:
      operationId: listThresholds
      tags: [Overview]
      x-access: readOnly
      summary: The thresholds of findings
      responses:
        '200':
          description: OK
          content:
            application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Threshold'}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/history:
    get:
      operationId: getHistory
      tags: [Overview]
      x-access: readOnly
      summary: 'Figures over time, for the cell, a queue or a group'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'},
        {name: range, in: query, schema: {type: string, enum: ['15m', '1h', '6h', '24h', '7d', '30d']}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/History'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/cell:
    get:
      operationId: getCell
      tags: [Overview]
      x-access: readOnly
      summary: 'Brokers, the database, storage and switches'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Cell'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/time:
    get:
      operationId: readTime
      tags: [Overview]
      x-access: readOnly
      summary: Read a time as people type it
      parameters: [{$ref: '#/components/parameters/zone'}, {name: text, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, required: [time], properties: {time: {type: string, format: date-time}}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/search:
    get:
      operationId: search
      tags: [Overview]
      x-access: readOnly
      summary: Find a name or an id
      description: 'Names come with the first call, transaction ids and message ids after them.'
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'},
        {name: q, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SearchScan'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/demo:
    post:
      operationId: setDemo
      tags: [Overview]
      x-access: admin
      summary: Start or stop the demo shop
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: ['on'], properties: {'on': {type: boolean}}}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: object, required: [demo], properties: {demo: {$ref: '#/components/schemas/DemoState'}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/queues:
    get:
      operationId: listQueues
      tags: [Queues and groups]
      x-access: readOnly
      summary: List queues
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: namespace, in: query, schema: {type: string}}, {name: task, in: query, schema: {type: string}},
        {name: sort, in: query, schema: {type: string, enum: [name, messages, bytes, lag, lagSeconds, deadLetters, partitions, pushed]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/QueuePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/queue:
    get:
      operationId: getQueue
      tags: [Queues and groups]
      x-access: readOnly
      summary: 'One queue, with its options'
      parameters: [{$ref: '#/components/parameters/queue'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/QueueDetail'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/queue-options:
    get:
      operationId: listQueueOptions
      tags: [Queues and groups]
      x-access: readOnly
      summary: Describe the options of a queue
      responses:
        '200':
          description: OK
          content:
            application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/QueueOption'}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/groups:
    get:
      operationId: listGroups
      tags: [Queues and groups]
      x-access: readOnly
      summary: List consumer groups
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'},
        {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: sort, in: query, schema: {type: string, enum: [lag, lagSeconds, name, deadLetters, workers]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/group:
    get:
      operationId: getGroup
      tags: [Queues and groups]
      x-access: readOnly
      summary: 'One group, with its workers and settings'
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/group'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupDetail'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/partitions:
    get:
      operationId: listPartitions
      tags: [Queues and groups]
      x-access: readOnly
      summary: List a queue's partitions
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'},
        {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: sort, in: query, schema: {type: string, enum: [name, messages, lag, lastPushAt]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PartitionPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/group-partitions:
    get:
      operationId: listGroupPartitions
      tags: [Queues and groups]
      x-access: readOnly
      summary: 'List a group''s partitions, and why each waits'
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/group'}, {$ref: '#/components/parameters/limit'},
        {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: state, in: query, schema: {$ref: '#/components/schemas/WhyState'}},
        {name: sort, in: query, schema: {type: string, enum: [lagSeconds, lag, name]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupPartitionPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/partition:
    get:
      operationId: getPartition
      tags: [Queues and groups]
      x-access: readOnly
      summary: 'One partition, with every cursor in it'
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/partition'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PartitionDetail'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/empty-pop:
    get:
      operationId: explainEmptyPop
      tags: [Queues and groups]
      x-access: readOnly
      summary: Explain why a pop gets nothing
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/group'}, {$ref: '#/components/parameters/anyPartition'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/EmptyPop'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/leases:
    get:
      operationId: listLeases
      tags: [Queues and groups]
      x-access: readOnly
      summary: List live leases
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'}, {$ref: '#/components/parameters/anyPartition'},
        {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: sort, in: query, schema: {type: string, enum: [startedAt, expiresAt]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/LeasePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/messages:
    get:
      operationId: scanMessages
      tags: [Browsing]
      x-access: readOnly
      summary: List or search messages
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/from'},
        {$ref: '#/components/parameters/to'}, {$ref: '#/components/parameters/zone'}, {$ref: '#/components/parameters/field'},
        {$ref: '#/components/parameters/value'}, {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'},
        {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: offset, in: query, description: Where to start in the partition., schema: {type: integer}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/MessageScan'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/message:
    get:
      operationId: getMessage
      tags: [Browsing]
      x-access: readOnly
      summary: 'One message, and its state in each group'
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/partition'},
        {name: offset, in: query, required: true, schema: {type: integer}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Message'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/tail:
    get:
      operationId: tailMessages
      tags: [Browsing]
      x-access: readOnly
      summary: Follow new messages
      description: Without `after` it starts now. It answers at once.
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/limit'},
        {$ref: '#/components/parameters/after'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Tail'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/traces:
    get:
      operationId: listTraces
      tags: [Browsing]
      x-access: readOnly
      summary: 'The traces of a message, or of a name'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/limit'},
        {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: transactionId, in: query, schema: {type: string}}, {name: name, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TracePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/trace-names:
    get:
      operationId: listTraceNames
      tags: [Browsing]
      x-access: readOnly
      summary: List trace names
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TraceNamePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/timers:
    get:
      operationId: listTimers
      tags: [Browsing]
      x-access: readOnly
      summary: List pending timers
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/limit'},
        {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TimerPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/timer:
    get:
      operationId: getTimer
      tags: [Browsing]
      x-access: readOnly
      summary: One timer
      parameters: [{$ref: '#/components/parameters/queue'}, {name: key, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Timer'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/kv:
    get:
      operationId: listKv
      tags: [Browsing]
      x-access: readOnly
      summary: List key/value entries
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: namespace, in: query, schema: {type: string}}, {name: prefix, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/KvPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/kv-entry:
    get:
      operationId: getKvEntry
      tags: [Browsing]
      x-access: readOnly
      summary: One key/value entry
      parameters: [{name: namespace, in: query, required: true, schema: {type: string}}, {name: key, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/KvEntry'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/streams:
    get:
      operationId: listStreams
      tags: [Browsing]
      x-access: readOnly
      summary: List stream queries
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StreamPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/stream-state:
    get:
      operationId: listStreamState
      tags: [Browsing]
      x-access: readOnly
      summary: The state of a stream query
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: name, in: query, required: true, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StreamStatePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/causes:
    get:
      operationId: listCauses
      tags: [Dead letters]
      x-access: readOnly
      summary: Count dead letters by cause
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'}, {$ref: '#/components/parameters/anyPartition'},
        {$ref: '#/components/parameters/cause'}, {$ref: '#/components/parameters/from'}, {$ref: '#/components/parameters/to'},
        {$ref: '#/components/parameters/zone'}, {$ref: '#/components/parameters/ids'}, {$ref: '#/components/parameters/bin'},
        {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: sort, in: query, schema: {type: string, enum: [count, lastSeen]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CausePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/dead-letters:
    get:
      operationId: listDeadLetters
      tags: [Dead letters]
      x-access: readOnly
      summary: List dead letters
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'}, {$ref: '#/components/parameters/anyPartition'},
        {$ref: '#/components/parameters/cause'}, {$ref: '#/components/parameters/from'}, {$ref: '#/components/parameters/to'},
        {$ref: '#/components/parameters/zone'}, {$ref: '#/components/parameters/ids'}, {$ref: '#/components/parameters/bin'},
        {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: sort, in: query, schema: {type: string, enum: [failedAt]}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/DeadLetterPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/dead-letter:
    get:
      operationId: getDeadLetter
      tags: [Dead letters]
      x-access: readOnly
      summary: One dead letter
      parameters: [{name: id, in: query, required: true, schema: {type: string, format: uuid}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/DeadLetter'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/previews:
    post:
      operationId: createPreview
      tags: [Actions]
      x-access: readOnly
      summary: Preview an action
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/PreviewRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Preview'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/operations:
    post:
      operationId: applyPreview
      tags: [Actions]
      x-access: admin
      summary: Apply a preview
      description: 'A repeat acts once. Refused with 400 confirm_mismatch, or 409 preview_expired or preview_stale.'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [previewId]
              properties:
                previewId: {type: string, format: uuid}
                confirm: {type: [string, 'null'], description: The name that the preview asks for.}
                reason: {type: [string, 'null']}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Operation'}}}}
        default: {$ref: '#/components/responses/Failure'}
    get:
      operationId: listOperations
      tags: [Actions]
      x-access: readOnly
      summary: 'List operations, newest first'
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'},
        {$ref: '#/components/parameters/q'}, {name: state, in: query, schema: {$ref: '#/components/schemas/OperationState'}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/OperationPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/ops/operations/{id}':
    get:
      operationId: getOperation
      tags: [Actions]
      x-access: readOnly
      summary: 'One operation, with its progress'
      parameters: [{$ref: '#/components/parameters/pathId'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Operation'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/ops/operations/{id}/cancel':
    post:
      operationId: cancelOperation
      tags: [Actions]
      x-access: admin
      summary: Cancel a running operation
      parameters: [{$ref: '#/components/parameters/pathId'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Operation'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/audit:
    get:
      operationId: listAudit
      tags: [Actions]
      x-access: readOnly
      summary: 'List audit records, newest first'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'},
        {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'}, {name: actor, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AuditPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/export:
    get:
      operationId: exportFile
      tags: [Files]
      x-access: readOnly
      summary: Download messages or dead letters
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'}, {$ref: '#/components/parameters/anyPartition'},
        {$ref: '#/components/parameters/cause'}, {$ref: '#/components/parameters/from'}, {$ref: '#/components/parameters/to'},
        {$ref: '#/components/parameters/zone'}, {$ref: '#/components/parameters/ids'}, {$ref: '#/components/parameters/bin'},
        {$ref: '#/components/parameters/q'}, {$ref: '#/components/parameters/field'}, {$ref: '#/components/parameters/value'},
        {name: what, in: query, required: true, schema: {type: string, enum: [messages, deadLetters]}},
        {name: format, in: query, schema: {type: string, enum: [ndjson, csv]}}, {name: offset, in: query, schema: {type: integer}}]
      responses:
        '200': {description: OK, content: {application/x-ndjson: {schema: {type: string}}, text/csv: {schema: {type: string}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/imports:
    post:
      operationId: uploadImport
      tags: [Files]
      x-access: admin
      summary: Upload a file of messages
      parameters: [{$ref: '#/components/parameters/queue'}, {name: name, in: query, description: The name of the file., schema: {type: string}}]
      requestBody: {required: true, content: {application/octet-stream: {schema: {type: string, description: 'NDJSON, a JSON array or CSV.'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Import'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/openapi.yaml:
    get:
      operationId: getOpenApiYaml
      tags: [Description]
      x-access: public
      summary: This document as YAML
      security: []
      responses: {'200': {description: OK, content: {application/yaml: {schema: {type: string}}}}, default: {$ref: '#/components/responses/Failure'}}
  /api/v1/openapi.json:
    get:
      operationId: getOpenApiJson
      tags: [Description]
      x-access: public
      summary: This document as JSON
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, additionalProperties: true}}}}
        default: {$ref: '#/components/responses/Failure'}

components:
  securitySchemes: {bearer: {type: http, scheme: bearer, bearerFormat: JWT, description: Needed only when the broker has authentication.}}
  responses: {Failure: {description: A refusal or a failure, content: {application/json: {schema: {$ref: '#/components/schemas/Error'}}}}}
  parameters:
    queue: {name: queue, in: query, required: true, schema: {type: string}}
    group: {name: group, in: query, required: true, description: __QUEUE_MODE__ for queue mode., schema: {type: string}}
    partition: {name: partition, in: query, required: true, schema: {type: string}}
    anyQueue: {name: queue, in: query, description: Only this queue., schema: {type: string}}
    anyGroup: {name: group, in: query, description: Only this group., schema: {type: string}}
    anyPartition: {name: partition, in: query, description: Only this partition., schema: {type: string}}
    limit: {name: limit, in: query, description: Items in a page., schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
    after: {name: after, in: query, description: The `next` of the page before., schema: {type: string}}
    order: {name: order, in: query, schema: {type: string, enum: [asc, desc]}}
    q: {name: q, in: query, description: Text to look for., schema: {type: string}}
    from:
      name: from
      in: query
      description: 'The earliest time: RFC 3339, a date and time, `15m ago`, or Unix seconds or milliseconds.'
      schema: {type: string}
    to: {name: to, in: query, description: 'The latest time, written like `from`.', schema: {type: string}}
    zone: {name: zone, in: query, description: The IANA zone of times that name none., schema: {type: string, default: UTC}}
    cause: {name: cause, in: query, description: The id of a cause., schema: {type: string}}
    ids: {name: ids, in: query, description: Only these dead letters., explode: false, schema: {type: array, items: {type: string, format: uuid}}}
    bin: {name: bin, in: query, description: Read the discarded dead letters., schema: {type: boolean}}
    field: {name: field, in: query, description: The path of a JSON field that must equal `value`., schema: {type: string}}
    value: {name: value, in: query, schema: {type: string}}
    pathId: {name: id, in: path, required: true, schema: {type: string}}
  schemas:
    Error:
      description: Why a request was refused or failed.
      type: object
      required: [error]
      properties:
        error: {type: string, description: 'The cause, in words.'}
        code: {type: string, description: A stable name for the cause.}
        field: {type: string, description: The input at fault.}
        readings:
          type: array
          items: {type: object, required: [time, label], properties: {time: {type: string, format: date-time}, label: {type: string}}}
          description: What an ambiguous time could mean.
    Page:
      description: 'One page of a list, by key.'
      type: object
      required: [next, total, asOf]
      properties:
        next: {type: [string, 'null'], description: The `after` of the next page.}
        total: {type: [integer, 'null'], description: 'Over all pages, where it is known.'}
        asOf: {type: string, format: date-time}
    Scan:
      description: One bounded step of a search. Nothing is missing only once it is complete.
      type: object
      required: [next, asOf, scan]
      properties:
        next: {type: [string, 'null'], description: The `after` that goes on.}
        asOf: {type: string, format: date-time}
        scan:
          type: object
          required: [scanned, of, complete]
          properties: {scanned: {type: integer}, of: {type: [integer, 'null']}, complete: {type: boolean}}
    Place: {description: 'A link into the consoles, like /group?queue=orders&group=billing.', type: string}
    Tone: {type: string, enum: [ok, info, warning, critical, muted]}
    Strip:
      description: 'A partition by offsets: tail to head-1 is retained, and cursor to leaseEnd-1 is leased.'
      type: object
      required: [tail, head, cursor, leaseEnd, deadLetters]
      properties:
        tail: {type: integer}
        head: {type: integer}
        cursor: {type: [integer, 'null'], description: The next offset to deliver.}
        leaseEnd: {type: [integer, 'null']}
        deadLetters: {type: array, items: {type: integer}, description: The offsets of up to 50.}
    WhyState: {type: string, enum: [working, waiting, backingOff, crashLoop, held, paused, delayed, limited, caughtUp]}
    Why:
      description: 'Why a partition is moving or not, for one group.'
      type: object
      required: [state, label, detail, tone]
      properties:
        state: {$ref: '#/components/schemas/WhyState'}
        label: {type: string}
        detail: {type: [string, 'null']}
        tone: {$ref: '#/components/schemas/Tone'}
    Verdict:
      description: One line about a queue or a group.
      type: object
      required: [label, detail, tone]
      properties: {label: {type: string}, detail: {type: [string, 'null']}, tone: {$ref: '#/components/schemas/Tone'}}
    Rates:
      description: Each is per second.
      type: object
      required: [pushed, consumed, deadLettered, bytesIn]
      properties:
        pushed: {type: [number, 'null']}
        consumed: {type: [number, 'null']}
        deadLettered: {type: [number, 'null']}
        bytesIn: {type: [number, 'null']}
    Fix:
      description: A suggested action. Its request may lack fields that the operator must give.
      type: object
      required: [label, request]
      properties: {label: {type: string}, request: {$ref: '#/components/schemas/PreviewRequest'}}
    Spool:
      description: The pushes that a broker holds on disk while the database is away.
      type: object
      required: [state, messages, bytes, capBytes, unreplayable, since]
      properties:
        state: {type: string, enum: [empty, spooling, draining, full]}
        messages: {type: integer}
        bytes: {type: integer}
        capBytes: {type: integer}
        unreplayable: {type: integer}
        since: {type: [string, 'null'], format: date-time}
    Summary:
      description: The cell at a glance.
      type: object
      required: [asOf, database, spool, queues, groups, partitions, messages, bytes, lag, lagSeconds, deadLetters, leases, timers, runningOperations, rates,
        findings]
      properties:
        asOf: {type: [string, 'null'], format: date-time}
        database:
          type: object
          required: [up, since, error]
          properties: {up: {type: boolean}, since: {type: [string, 'null'], format: date-time}, error: {type: [string, 'null']}}
        spool: {anyOf: [{$ref: '#/components/schemas/Spool'}, {type: 'null'}]}
        queues: {type: [integer, 'null']}
        groups: {type: [integer, 'null']}
        partitions: {type: [integer, 'null']}
        messages: {type: [integer, 'null']}
        bytes: {type: [integer, 'null']}
        lag: {type: [integer, 'null']}
        lagSeconds: {type: [number, 'null']}
        deadLetters: {type: [integer, 'null']}
        leases: {type: [integer, 'null']}
        timers: {type: [integer, 'null']}
        runningOperations: {type: [integer, 'null']}
        rates: {$ref: '#/components/schemas/Rates'}
        findings: {type: object, required: [critical, warning, info], properties: {critical: {type: integer}, warning: {type: integer}, info: {type: integer}}}
    Finding:
      description: 'Something that needs attention, with its cause.'
      type: object
      required: [id, kind, severity, title, cause, suggestion, queue, group, since, snoozedUntil, place, fix]
      properties:
        id: {type: string}
        kind: {type: string}
        severity: {type: string, enum: [critical, warning, info]}
        title: {type: string}
        cause: {type: string}
        suggestion: {type: string}
        queue: {type: [string, 'null']}
        group: {type: [string, 'null']}
        since: {type: [string, 'null'], format: date-time}
        snoozedUntil: {type: [string, 'null'], format: date-time}
        place: {$ref: '#/components/schemas/Place'}
        fix: {anyOf: [{$ref: '#/components/schemas/Fix'}, {type: 'null'}]}
    Threshold:
      description: Decides when a finding is raised.
      type: object
      required: [name, label, help, unit, value, default]
      properties:
        name: {type: string}
        label: {type: string}
        help: {type: string}
        unit: {type: [string, 'null']}
        value: {type: number}
        default: {type: number}
    QueueSummary:
      description: The figures of a queue.
      type: object
      required: [queue, namespace, task, partitions, groups, messages, bytes, lag, lagSeconds, deadLetters, timers, paused, rates, bytesPerDay, verdict, asOf]
      properties:
        queue: {type: string}
        namespace: {type: [string, 'null']}
        task: {type: [string, 'null']}
        partitions: {type: [integer, 'null']}
        groups: {type: [integer, 'null']}
        messages: {type: [integer, 'null']}
        bytes: {type: [integer, 'null']}
        lag: {type: [integer, 'null'], description: Retained messages not yet consumed.}
        lagSeconds: {type: [number, 'null'], description: The age of the oldest of them.}
        deadLetters: {type: [integer, 'null']}
        timers: {type: [integer, 'null']}
        paused: {type: boolean}
        rates: {$ref: '#/components/schemas/Rates'}
        bytesPerDay: {type: [number, 'null']}
        verdict: {$ref: '#/components/schemas/Verdict'}
        asOf: {type: [string, 'null'], format: date-time}
    QueueDetail:
      allOf:
        - {$ref: '#/components/schemas/QueueSummary'}
        - type: object
          required: [options, shovel, createdAt]
          properties:
            options: {type: object, additionalProperties: true, description: By the names of queue-options.}
            shovel: {type: [object, 'null'], additionalProperties: true}
            createdAt: {type: string, format: date-time}
    QueueOption:
      description: How to show and edit one option of a queue.
      type: object
      required: [name, label, help, section, kind, unit, default, choices]
      properties:
        name: {type: string}
        label: {type: string}
        help: {type: string}
        section: {type: string}
        kind: {type: string, enum: [integer, boolean, choice, name, object]}
        unit: {type: [string, 'null']}
        default: {}
        choices: {type: [array, 'null'], items: {type: string}}
    GroupSummary:
      description: The figures of a consumer group on one queue.
      type: object
      required: [queue, group, lag, lagIsUpperBound, lagSeconds, laggingPartitions, deletedUnread, trend, drainSeconds, rates, workers, leases, deadLetters,
        paused, states, verdict, asOf]
      properties:
        queue: {type: string}
        group: {type: string}
        lag: {type: [integer, 'null']}
        lagIsUpperBound: {type: boolean, description: A filter may pass over some of it.}
        lagSeconds: {type: [number, 'null']}
        laggingPartitions: {type: [integer, 'null']}
        deletedUnread: {type: [integer, 'null'], description: Messages deleted before the group read them.}
        trend: {type: [number, 'null'], description: The change of lag a second.}
        drainSeconds: {type: [number, 'null'], description: 'Until the lag is gone, at this trend.'}
        rates: {$ref: '#/components/schemas/Rates'}
        workers: {type: [integer, 'null']}
        leases: {type: [integer, 'null']}
        deadLetters: {type: [integer, 'null']}
        paused: {type: boolean}
        states: {type: object, additionalProperties: {type: integer}, description: Partitions by WhyState.}
        verdict: {$ref: '#/components/schemas/Verdict'}
        asOf: {type: [string, 'null'], format: date-time}
    Worker:
      description: A consumer that was seen lately.
      type: object
      required: [worker, leases, lastSeen]
      properties: {worker: {type: string}, leases: {type: integer}, lastSeen: {type: [string, 'null'], format: date-time}}
    GroupDetail:
      allOf:
        - {$ref: '#/components/schemas/GroupSummary'}
        - type: object
          required: [workerList, settings]
          properties:
            workerList: {type: array, items: {$ref: '#/components/schemas/Worker'}}
            settings:
              type: object
              additionalProperties: true
              required: [maxLeases, filter, resumeAt, resumeAtDepth]
              properties:
                maxLeases: {type: [integer, 'null']}
                filter: {type: [object, 'null'], additionalProperties: true}
                resumeAt: {type: [string, 'null'], format: date-time}
                resumeAtDepth: {type: [integer, 'null']}
    Lease:
      description: A batch that a worker holds.
      type: object
      required: [leaseId, queue, group, partition, worker, fromOffset, toOffset, messages, deliveries, startedAt, expiresAt]
      properties:
        leaseId: {type: string, format: uuid}
        queue: {type: string}
        group: {type: string}
        partition: {type: string}
        worker: {type: [string, 'null']}
        fromOffset: {type: integer}
        toOffset: {type: integer}
        messages: {type: integer}
        deliveries: {type: integer}
        startedAt: {type: [string, 'null'], format: date-time}
        expiresAt: {type: string, format: date-time}
    Cursor:
      description: Where a group stands in a partition.
      type: object
      required: [group, offset, lag, lagSeconds, why, deliveries, failures, lastError, notBefore, held, lease]
      properties:
        group: {type: string}
        offset: {type: integer, description: The next to deliver.}
        lag: {type: integer}
        lagSeconds: {type: [number, 'null']}
        why: {$ref: '#/components/schemas/Why'}
        deliveries: {type: integer}
        failures: {type: integer}
        lastError: {type: [string, 'null']}
        notBefore: {type: [string, 'null'], format: date-time}
        held: {type: boolean}
        lease: {anyOf: [{$ref: '#/components/schemas/Lease'}, {type: 'null'}]}
    PartitionRow:
      type: object
      required: [queue, partition, messages, bytes, lag, lastPushAt, strip]
      properties:
        queue: {type: string}
        partition: {type: string}
        messages: {type: integer}
        bytes: {type: [integer, 'null']}
        lag: {type: [integer, 'null']}
        lastPushAt: {type: [string, 'null'], format: date-time}
        strip: {$ref: '#/components/schemas/Strip'}
    GroupPartition:
      description: A partition as one group sees it.
      type: object
      required: [partition, lag, lagSeconds, why, strip, worker, lastError]
      properties:
        partition: {type: string}
        lag: {type: integer}
        lagSeconds: {type: [number, 'null']}
        why: {$ref: '#/components/schemas/Why'}
        strip: {$ref: '#/components/schemas/Strip'}
        worker: {type: [string, 'null']}
        lastError: {type: [string, 'null']}
    PartitionDetail:
      type: object
      required: [queue, partition, messages, bytes, strip, cursors, deadLetters, timers, elsewhere, asOf]
      properties:
        queue: {type: string}
        partition: {type: string}
        messages: {type: integer}
        bytes: {type: [integer, 'null']}
        strip: {$ref: '#/components/schemas/Strip'}
        cursors: {type: array, items: {$ref: '#/components/schemas/Cursor'}}
        deadLetters: {type: integer}
        timers: {type: integer}
        elsewhere:
          type: array
          items: {type: object, required: [queue, messages], properties: {queue: {type: string}, messages: {type: integer}}}
          description: Other queues with a partition of this name.
        asOf: {type: string, format: date-time}
    EmptyPop:
      description: Why a pop gets nothing.
      type: object
      required: [reason, text, fix]
      properties: {reason: {type: string}, text: {type: string}, fix: {anyOf: [{$ref: '#/components/schemas/Fix'}, {type: 'null'}]}}
    Series: {description: One value for each of `times`; null where nothing was measured., type: array, items: {type: [number, 'null']}}
    History:
      description: Figures over time.
      type: object
      required: [stepSeconds, times, series, asOf]
      properties:
        stepSeconds: {type: integer}
        times: {type: array, items: {type: integer}, description: Unix seconds.}
        series:
          type: object
          required: [pushed, consumed, deadLettered, bytesIn, lag, lagSeconds, messages, bytes, deadLetters]
          properties:
            pushed: {$ref: '#/components/schemas/Series'}
            consumed: {$ref: '#/components/schemas/Series'}
            deadLettered: {$ref: '#/components/schemas/Series'}
            bytesIn: {$ref: '#/components/schemas/Series'}
            lag: {$ref: '#/components/schemas/Series'}
            lagSeconds: {$ref: '#/components/schemas/Series'}
            messages: {$ref: '#/components/schemas/Series'}
            bytes: {$ref: '#/components/schemas/Series'}
            deadLetters: {$ref: '#/components/schemas/Series'}
        asOf: {type: string, format: date-time}
    Broker:
      description: One broker of the cell.
      type: object
      required: [id, name, version, startedAt, lastSeen, alive, self, memoryBytes, spool]
      properties:
        id: {type: string}
        name: {type: string}
        version: {type: [string, 'null']}
        startedAt: {type: string, format: date-time}
        lastSeen: {type: string, format: date-time}
        alive: {type: boolean}
        self: {type: boolean}
        memoryBytes: {type: [integer, 'null']}
        spool: {anyOf: [{$ref: '#/components/schemas/Spool'}, {type: 'null'}]}
    Database:
      description: The cell's PostgreSQL.
      type: object
      required: [up, since, error, version, sizeBytes, fsync, synchronousCommit, connections, maxConnections, tables, vacuumHolders]
      properties:
        up: {type: boolean}
        since: {type: [string, 'null'], format: date-time}
        error: {type: [string, 'null']}
        version: {type: [string, 'null']}
        sizeBytes: {type: [integer, 'null']}
        fsync: {type: [boolean, 'null']}
        synchronousCommit: {type: [string, 'null']}
        connections: {type: [integer, 'null']}
        maxConnections: {type: [integer, 'null']}
        tables:
          type: array
          items:
            type: object
            required: [name, bytes, deadRows]
            properties: {name: {type: string}, bytes: {type: integer}, deadRows: {type: [integer, 'null']}}
        vacuumHolders:
          type: array
          items:
            type: object
            required: [kind, name, detail, ageSeconds, ageTransactions]
            properties:
              kind: {type: string, enum: [backend, slot, prepared]}
              name: {type: string}
              detail: {type: [string, 'null']}
              ageSeconds: {type: [number, 'null']}
              ageTransactions: {type: [integer, 'null']}
    Storage:
      description: 'What a queue keeps, and why.'
      type: object
      required: [queue, bytes, bytesPerDay, retention, pinnedBy]
      properties:
        queue: {type: string}
        bytes: {type: [integer, 'null']}
        bytesPerDay: {type: [number, 'null']}
        retention: {type: string, description: In words.}
        pinnedBy: {type: [string, 'null'], description: The group that keeps messages from being deleted.}
    Switch:
      description: A setting of the whole cell.
      type: object
      required: [name, label, help, 'on']
      properties: {name: {type: string}, label: {type: string}, help: {type: string}, 'on': {type: boolean}}
    Cell:
      type: object
      required: [asOf, version, brokers, database, storage, switches]
      properties:
        asOf: {type: string, format: date-time}
        version: {type: string}
        brokers: {type: array, items: {$ref: '#/components/schemas/Broker'}}
        database: {$ref: '#/components/schemas/Database'}
        storage: {type: array, items: {$ref: '#/components/schemas/Storage'}}
        switches: {type: array, items: {$ref: '#/components/schemas/Switch'}}
    DemoState: {type: string, enum: ['off', running, unavailable]}
    Me:
      description: 'The broker, and what the caller may do on it.'
      type: object
      required: [version, apiVersion, authentication, subject, role, canWrite, whyNot, demo]
      properties:
        version: {type: string}
        apiVersion: {type: integer}
        authentication: {type: boolean}
        subject: {type: [string, 'null']}
        role: {type: [string, 'null']}
        canWrite: {type: boolean}
        whyNot: {type: [string, 'null']}
        demo: {$ref: '#/components/schemas/DemoState'}
    SearchHit:
      type: object
      required: [kind, title, detail, place]
      properties:
        kind: {type: string, enum: [queue, group, partition, message, deadLetter]}
        title: {type: string}
        detail: {type: [string, 'null']}
        place: {$ref: '#/components/schemas/Place'}
    MessageRow:
      type: object
      required: [queue, partition, offset, messageId, transactionId, createdAt, preview, payloadBytes, audience]
      properties:
        queue: {type: string}
        partition: {type: string}
        offset: {type: integer}
        messageId: {type: string, format: uuid}
        transactionId: {type: string}
        createdAt: {type: string, format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
        audience: {type: [string, 'null'], description: The only group that gets it.}
    Envelope:
      description: What a message carries beside its payload.
      type: object
      additionalProperties: true
      properties:
        headers: {type: object, additionalProperties: true}
        priority: {type: integer}
        expiresAt: {type: string, format: date-time}
        traceId: {type: string}
        producerSub: {type: string}
        origin: {}
    Message:
      allOf:
        - {$ref: '#/components/schemas/MessageRow'}
        - type: object
          required: [payload, envelope, groups]
          properties:
            payload: {type: string, description: The exact text.}
            envelope: {$ref: '#/components/schemas/Envelope'}
            groups:
              type: array
              items:
                type: object
                required: [group, state]
                properties: {group: {type: string}, state: {type: string, enum: [consumed, leased, waiting, deadLettered, passed]}}
    Tail:
      description: Messages that arrived since the last call.
      type: object
      required: [items, next, skipped, asOf]
      properties:
        items: {type: array, items: {$ref: '#/components/schemas/MessageRow'}}
        next: {type: string}
        skipped: {type: integer, description: How many more arrived than are shown.}
        asOf: {type: string, format: date-time}
    Trace:
      description: An event that a consumer recorded about a message.
      type: object
      required: [id, queue, partition, transactionId, group, eventType, names, data, createdAt]
      properties:
        id: {type: string}
        queue: {type: [string, 'null']}
        partition: {type: [string, 'null']}
        transactionId: {type: string}
        group: {type: [string, 'null']}
        eventType: {type: string}
        names: {type: array, items: {type: string}}
        data: {type: string}
        createdAt: {type: string, format: date-time}
    TraceName:
      type: object
      required: [name, traces, lastSeen]
      properties: {name: {type: string}, traces: {type: integer}, lastSeen: {type: string, format: date-time}}
    TimerRow:
      type: object
      required: [queue, key, partition, deliverAt, createdAt, preview, payloadBytes]
      properties:
        queue: {type: string}
        key: {type: string}
        partition: {type: string}
        deliverAt: {type: string, format: date-time}
        createdAt: {type: string, format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
    Timer: {allOf: [{$ref: '#/components/schemas/TimerRow'}, {type: object, required: [payload], properties: {payload: {type: string}}}]}
    KvRow:
      type: object
      required: [namespace, key, version, expiresAt, updatedAt, preview, payloadBytes]
      properties:
        namespace: {type: string}
        key: {type: string}
        version: {type: integer}
        expiresAt: {type: [string, 'null'], format: date-time}
        updatedAt: {type: string, format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
    KvEntry:
      allOf: [{$ref: '#/components/schemas/KvRow'}, {type: object, required: [value], properties: {value: {type: string, description: The exact text.}}}]
    Stream:
      description: A stream query.
      type: object
      required: [name, sourceQueue, sinkQueue, stateRows, openWindows, updatedAt]
      properties:
        name: {type: string}
        sourceQueue: {type: string}
        sinkQueue: {type: [string, 'null']}
        stateRows: {type: integer}
        openWindows: {type: integer}
        updatedAt: {type: [string, 'null'], format: date-time}
    StreamStateRow:
      type: object
      required: [partition, key, updatedAt, preview, payloadBytes]
      properties:
        partition: {type: string}
        key: {type: string}
        updatedAt: {type: string, format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
    DeadLetterRow:
      type: object
      required: [id, queue, group, partition, offset, messageId, transactionId, error, cause, deliveries, redrives, worker, failedAt, createdAt, discardedAt,
        preview, payloadBytes]
      properties:
        id: {type: string, format: uuid}
        queue: {type: string}
        group: {type: string}
        partition: {type: string}
        offset: {type: integer}
        messageId: {type: string, format: uuid}
        transactionId: {type: string}
        error: {type: [string, 'null']}
        cause: {type: string}
        deliveries: {type: integer}
        redrives: {type: integer}
        worker: {type: [string, 'null']}
        failedAt: {type: string, format: date-time}
        createdAt: {type: string, format: date-time}
        discardedAt: {type: [string, 'null'], format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
    DeadLetter:
      allOf:
        - {$ref: '#/components/schemas/DeadLetterRow'}
        - type: object
          required: [payload, envelope, causeText, strip, laterProcessed]
          properties:
            payload: {type: string, description: The exact text.}
            envelope: {$ref: '#/components/schemas/Envelope'}
            causeText: {type: string}
            strip: {anyOf: [{$ref: '#/components/schemas/Strip'}, {type: 'null'}]}
            laterProcessed: {type: integer, description: Later messages of the partition that the group has processed.}
    Cause:
      description: 'Dead letters with one error, once its numbers and ids are masked.'
      type: object
      required: [cause, text, sample, count, partitions, queues, groups, firstSeen, lastSeen, hourly, arriving]
      properties:
        cause: {type: string, description: Its id.}
        text: {type: string, description: The masked error.}
        sample: {type: [string, 'null']}
        count: {type: integer}
        partitions: {type: [integer, 'null']}
        queues: {type: array, items: {type: string}}
        groups: {type: array, items: {type: string}}
        firstSeen: {type: string, format: date-time}
        lastSeen: {type: string, format: date-time}
        hourly: {type: array, items: {type: integer}, description: '24 counts, oldest first.'}
        arriving: {type: boolean}
    DeadLetterFilter:
      type: object
      properties:
        queue: {type: string}
        group: {type: string}
        partition: {type: string}
        cause: {type: string}
        q: {type: string}
        from: {type: string}
        to: {type: string}
        ids: {type: array, items: {type: string, format: uuid}}
    Action:
      type: string
      enum: [seek, undo, pause, resume, deadLetterHead, skipHead, hold, releaseHold, releaseLease, extendLease, purge, createQueue, configureQueue, deleteQueue,
        deleteGroup, limitWorkers, filterGroup, cancelTimer, putKv, deleteKv, deleteStream, setSwitch, setThreshold, snooze, import, redrive, discard, restore,
        push, resend]
    PreviewRequest:
      description: 'An action, its target, and the fields that resources/actions.json lists for it.'
      type: object
      additionalProperties: true
      required: [action]
      properties: {action: {$ref: '#/components/schemas/Action'}, zone: {type: string}, queue: {type: string}, group: {type: string}, partition: {type: string}}
    Effect:
      description: One consequence of an action.
      type: object
      required: [name, label, value, text]
      properties: {name: {type: string}, label: {type: string}, value: {type: [number, 'null']}, text: {type: [string, 'null']}}
    Preview:
      description: What an action would do. Applying it touches only this set.
      type: object
      required: [id, action, title, summary, count, effects, warnings, verb, destructive, confirm, undoable, note, expiresAt]
      properties:
        id: {type: string, format: uuid}
        action: {$ref: '#/components/schemas/Action'}
        title: {type: string}
        summary: {type: string}
        count: {type: integer}
        effects: {type: array, items: {$ref: '#/components/schemas/Effect'}}
        warnings:
          type: array
          items: {type: object, required: [text, fix], properties: {text: {type: string}, fix: {anyOf: [{$ref: '#/components/schemas/Fix'}, {type: 'null'}]}}}
        verb: {type: string, description: The words of the button.}
        destructive: {type: boolean}
        confirm: {type: [string, 'null'], description: The name to type.}
        undoable: {type: boolean}
        note: {type: [string, 'null']}
        expiresAt: {type: string, format: date-time}
    Operation:
      description: 'An applied preview, whose id it has.'
      type: object
      required: [id, action, title, summary, state, done, total, detail, effects, place, actor, reason, createdAt, finishedAt, cancellable, undoable, undoneBy]
      properties:
        id: {type: string, format: uuid}
        action: {$ref: '#/components/schemas/Action'}
        title: {type: string}
        summary: {type: string}
        state: {$ref: '#/components/schemas/OperationState'}
        done: {type: integer}
        total: {type: [integer, 'null']}
        detail: {type: [string, 'null']}
        effects: {type: array, items: {$ref: '#/components/schemas/Effect'}}
        place: {anyOf: [{$ref: '#/components/schemas/Place'}, {type: 'null'}]}
        actor: {type: string}
        reason: {type: [string, 'null']}
        createdAt: {type: string, format: date-time}
        finishedAt: {type: [string, 'null'], format: date-time}
        cancellable: {type: boolean}
        undoable: {type: boolean}
        undoneBy: {type: [string, 'null'], format: uuid}
    OperationState: {type: string, enum: [running, done, cancelled, stopped, failed]}
    AuditRecord:
      description: 'Who changed what, when and why.'
      type: object
      required: [id, at, actor, action, summary, reason, queue, group, operationId]
      properties:
        id: {type: [integer, string]}
        at: {type: string, format: date-time}
        actor: {type: string}
        action: {type: string}
        summary: {type: string}
        reason: {type: [string, 'null']}
        queue: {type: [string, 'null']}
        group: {type: [string, 'null']}
        operationId: {type: [string, 'null'], format: uuid}
    Import:
      description: A file that was read and waits for the action `import`.
      type: object
      required: [importId, format, messages, errors, errorCount]
      properties:
        importId: {type: string, format: uuid}
        format: {type: string}
        messages: {type: integer}
        errors: {type: array, items: {type: object, required: [line, error], properties: {line: {type: integer}, error: {type: string}}}}
        errorCount: {type: integer}
    FindingPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Finding'}}}}]
    QueuePage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/QueueSummary'}}}}]
    GroupPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/GroupSummary'}}}}]
    PartitionPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/PartitionRow'}}}}]
    GroupPartitionPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/GroupPartition'}}}}]
    LeasePage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Lease'}}}}]
    TracePage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Trace'}}}}]
    TraceNamePage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/TraceName'}}}}]
    TimerPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/TimerRow'}}}}]
    KvPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/KvRow'}}}}]
    StreamPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Stream'}}}}]
    StreamStatePage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/StreamStateRow'}}}}]
    DeadLetterPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/DeadLetterRow'}}}}]
    OperationPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/Operation'}}}}]
    AuditPage:
      allOf: [{$ref: '#/components/schemas/Page'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/AuditRecord'}}}}]
    CausePage:
      allOf:
        - {$ref: '#/components/schemas/Page'}
        - type: object
          required: [items, deadLetters]
          properties: {items: {type: array, items: {$ref: '#/components/schemas/Cause'}}, deadLetters: {type: integer}}
    SearchScan:
      allOf: [{$ref: '#/components/schemas/Scan'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/SearchHit'}}}}]
    MessageScan:
      allOf: [{$ref: '#/components/schemas/Scan'},
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/MessageRow'}}}}]
