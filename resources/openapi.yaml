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

tags: [{name: Messaging, description: 'Push, pop and ack. A refused ack or a rolled-back transaction is a 200, so read `success`.'},
  {name: Resources, description: 'Queues and their counters, computed for each request.'},
  {name: Consumer groups, description: 'Lag, seeking and subscriptions.'}, {name: Delivery control, description: 'Pauses, holds, limits and filters.'},
  {name: Stored messages, description: 'Messages, dead letters and traces by their address, which is a partition id and a transaction id.'},
  {name: Timers, description: Future messages that can be replaced or cancelled until they fire.},
  {name: Key/value, description: Small JSON values that can commit together with acks and pushes.},
  {name: Streams, description: State that commits together with an ack and its output.}, {name: Status, description: Health and metrics.},
  {name: Analytics, description: Traffic over time. A bucket in which nothing happened is left out.},
  {name: System, description: 'Switches, and the routes that Queen''s tools expect.'}, {name: Console, description: The files of the web console.},
  {name: Overview, description: The state of the cell.}, {name: Queues and groups, description: 'Lag, partitions and leases, and why something is not moving.'},
  {name: Browsing, description: 'Messages, traces and state. Nothing here takes a lease.'},
  {name: Dead letters, description: Messages that a group gave up on.},
  {name: Actions, description: 'Every change is previewed, then applied, and leaves an audit record.'}, {name: Files, description: Export and import.},
  {name: Description, description: This document.}]

paths:
  /api/v1/push:
    post:
      operationId: push
      tags: [Messaging]
      x-access: writeOnly
      summary: Store messages
      requestBody:
        required: true
        content:
          application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/PushItem'}}}}}
      responses:
        '201':
          description: 'A result for each item, in order'
          content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/PushResult'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/pop/queue/{queue}':
    get:
      operationId: popQueue
      tags: [Messaging]
      x-access: readWrite
      summary: Lease messages from any free partitions of a queue
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/consumerGroup'}, {$ref: '#/components/parameters/batch'},
        {$ref: '#/components/parameters/wait'}, {$ref: '#/components/parameters/timeout'}, {$ref: '#/components/parameters/leaseSeconds'},
        {$ref: '#/components/parameters/autoAck'}, {$ref: '#/components/parameters/subscriptionMode'}, {$ref: '#/components/parameters/subscriptionFrom'},
        {$ref: '#/components/parameters/worker'}, {$ref: '#/components/parameters/partitions'}, {$ref: '#/components/parameters/filter'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PopReply'}}}}
        '204': {description: Nothing to deliver}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/pop/queue/{queue}/partition/{partition}':
    get:
      operationId: popPartition
      tags: [Messaging]
      x-access: readWrite
      summary: Lease messages from one partition
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'},
        {$ref: '#/components/parameters/consumerGroup'}, {$ref: '#/components/parameters/batch'}, {$ref: '#/components/parameters/wait'},
        {$ref: '#/components/parameters/timeout'}, {$ref: '#/components/parameters/leaseSeconds'}, {$ref: '#/components/parameters/autoAck'},
        {$ref: '#/components/parameters/subscriptionMode'}, {$ref: '#/components/parameters/subscriptionFrom'}, {$ref: '#/components/parameters/worker'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PopReply'}}}}
        '204': {description: Nothing to deliver}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/pop:
    get:
      operationId: popDiscovery
      tags: [Messaging]
      x-access: readWrite
      summary: Lease messages from the queues of a namespace or a task
      parameters: [{$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'}, {$ref: '#/components/parameters/consumerGroup'},
        {$ref: '#/components/parameters/batch'}, {$ref: '#/components/parameters/wait'}, {$ref: '#/components/parameters/timeout'},
        {$ref: '#/components/parameters/leaseSeconds'}, {$ref: '#/components/parameters/autoAck'}, {$ref: '#/components/parameters/subscriptionMode'},
        {$ref: '#/components/parameters/subscriptionFrom'}, {$ref: '#/components/parameters/worker'}, {$ref: '#/components/parameters/partitions'},
        {$ref: '#/components/parameters/filter'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PopReply'}}}}
        '204': {description: Nothing to deliver}
        default:
          description: A refusal or a failure
          content:
            application/json:
              schema:
                anyOf:
                  - type: object
                    required: [success, error, messages]
                    properties: {success: {const: false}, error: {type: string}, messages: {type: array, items: {$ref: '#/components/schemas/PoppedMessage'}}}
                  - {$ref: '#/components/schemas/Error'}
  /api/v1/ack:
    post:
      operationId: ack
      tags: [Messaging]
      x-access: readWrite
      summary: Finish or fail a message
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/Ack'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/AckResult'}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ack/batch:
    post:
      operationId: ackBatch
      tags: [Messaging]
      x-access: readWrite
      summary: Finish or fail several messages
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [acknowledgments]
              properties: {consumerGroup: {type: string}, acknowledgments: {type: array, items: {$ref: '#/components/schemas/Ack'}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/AckResult'}}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/lease/{leaseId}/extend':
    post:
      operationId: extendLease
      tags: [Messaging]
      x-access: readWrite
      summary: Extend a lease
      parameters: [{$ref: '#/components/parameters/pathLeaseId'}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {seconds: {type: integer, description: From now; 60 if absent.}}}}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [leaseId, success, renewed, newExpiresAt, expiresAt, lease_expires_at]
                properties:
                  leaseId: {type: string}
                  success: {type: boolean}
                  renewed: {type: integer, description: Partitions.}
                  newExpiresAt: {type: [string, 'null'], format: date-time}
                  expiresAt: {type: [string, 'null'], format: date-time}
                  lease_expires_at: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/transaction:
    post:
      operationId: transact
      tags: [Messaging]
      x-access: readWrite
      summary: 'Commit acks, pushes, key/value writes and timers together'
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/TransactionRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TransactionReply'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/TransactionReply'}, {$ref: '#/components/schemas/Error'}]}}}
  /api/v1/configure:
    post:
      operationId: configure
      tags: [Messaging]
      x-access: readWrite
      summary: Make a queue or change its options
      parameters: [{$ref: '#/components/parameters/reason'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [queue]
              properties:
                queue: {type: string}
                namespace: {type: string}
                task: {type: string}
                mode: {type: string, enum: [replace, merge], description: '`replace`, the default, resets the standard options that are omitted.'}
                options: {$ref: '#/components/schemas/QueueOptions'}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [configured, queueId, partitionId, queue, namespace, task, storage, options, warnings]
                properties:
                  configured: {const: true}
                  queueId: {type: string, format: uuid}
                  partitionId: {type: 'null'}
                  queue: {type: string}
                  namespace: {type: string}
                  task: {type: string}
                  storage: {type: string}
                  options: {$ref: '#/components/schemas/QueueOptions'}
                  warnings: {type: array, items: {type: string}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/resources/queues:
    get:
      operationId: listQueueResources
      tags: [Resources]
      x-access: readOnly
      summary: 'List queues, newest first'
      parameters: [{$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'}, {$ref: '#/components/parameters/pageLimit'},
        {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [queues, total, pagination]
                properties:
                  queues:
                    type: array
                    items:
                      allOf:
                        - {$ref: '#/components/schemas/QueueIdentity'}
                        - type: object
                          required: [partitions, messages, leaseTime, retryLimit, priority, maxSize, encryptionEnabled]
                          properties:
                            partitions: {type: integer}
                            messages: {$ref: '#/components/schemas/PendingCounters'}
                            leaseTime: {type: integer}
                            retryLimit: {type: integer}
                            priority: {type: integer}
                            maxSize: {type: integer}
                            encryptionEnabled: {type: boolean}
                  total: {type: integer}
                  pagination: {$ref: '#/components/schemas/Pagination'}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/resources/queues/{queue}':
    get:
      operationId: getQueueResource
      tags: [Resources]
      x-access: readOnly
      summary: 'A queue, with its options and partitions'
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/QueueIdentity'}
                  - type: object
                    required: [options, totals, partitions]
                    properties:
                      options: {$ref: '#/components/schemas/QueueOptions'}
                      totals: {$ref: '#/components/schemas/Counters'}
                      partitions:
                        type: array
                        items:
                          type: object
                          required: [id, name, createdAt, paused, stats, oldestMessage, newestMessage]
                          properties:
                            id: {type: string, format: uuid}
                            name: {type: string}
                            createdAt: {type: string, format: date-time}
                            paused: {type: boolean}
                            stats: {$ref: '#/components/schemas/Counters'}
                            oldestMessage: {type: [string, 'null'], format: date-time}
                            newestMessage: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteQueue
      tags: [Resources]
      x-access: admin
      summary: Delete a queue with all that it holds
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [deleted, existed, queue]
                properties: {deleted: {type: boolean}, existed: {type: boolean}, queue: {type: string}, message: {type: string}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/resources/queues/{queue}/depth':
    get:
      operationId: getDepth
      tags: [Resources]
      x-access: readOnly
      summary: 'Pending messages, in all and by partition'
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/anyGroup'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [queue, group, pending, partitionsPending, effectivePending, conflation, partitions]
                properties:
                  queue: {type: string}
                  group: {type: [string, 'null']}
                  pending: {type: integer}
                  partitionsPending: {type: integer}
                  effectivePending: {type: integer}
                  conflation: {type: boolean}
                  partitions:
                    type: array
                    items: {type: object, required: [partition, pending], properties: {partition: {type: string}, pending: {type: integer}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/resources/namespaces:
    get:
      operationId: listNamespaces
      tags: [Resources]
      x-access: readOnly
      summary: Counters by namespace
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, required: [namespaces], properties: {namespaces: {type: array, items: {$ref: '#/components/schemas/LabelCounters'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/resources/tasks:
    get:
      operationId: listTasks
      tags: [Resources]
      x-access: readOnly
      summary: Counters by task
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, required: [tasks], properties: {tasks: {type: array, items: {$ref: '#/components/schemas/LabelCounters'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/resources/overview:
    get:
      operationId: getOverview
      tags: [Resources]
      x-access: readOnly
      summary: Counters for all queues
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/consumer-groups:
    get:
      operationId: listConsumerGroups
      tags: [Consumer groups]
      x-access: readOnly
      summary: List each group on each queue
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [name, queue, queueName, topics, members, partitions, partitionCursors, partitionsWithLag, totalLag, lagMessages, maxTimeLag,
                    lagSeconds, state, storage, subscriptionMode, subscriptionTimestamp, subscriptionCreatedAt, conflation, paused, queuePaused, maxLeases,
                    filter, heldCount, expired]
                  properties:
                    name: {type: string}
                    queue: {type: string}
                    queueName: {type: string}
                    topics: {type: array, items: {type: string}}
                    members: {type: integer}
                    partitions: {type: integer}
                    partitionCursors: {type: integer}
                    partitionsWithLag: {type: integer}
                    totalLag: {type: integer}
                    lagMessages: {type: integer}
                    maxTimeLag: {type: integer}
                    lagSeconds: {type: integer}
                    state: {type: string, enum: [Stable, Lagging, Dead]}
                    storage: {type: string}
                    subscriptionMode: {type: [string, 'null']}
                    subscriptionTimestamp: {type: [string, 'null'], format: date-time}
                    subscriptionCreatedAt: {type: [string, 'null'], format: date-time}
                    conflation: {type: boolean}
                    paused: {type: boolean}
                    queuePaused: {type: boolean}
                    maxLeases: {type: [integer, 'null']}
                    filter: {anyOf: [{$ref: '#/components/schemas/GroupFilter'}, {type: 'null'}]}
                    heldCount: {type: integer}
                    expired: {type: integer}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/consumer-groups/lagging:
    get:
      operationId: listLagging
      tags: [Consumer groups]
      x-access: readOnly
      summary: 'List cursors that are far behind, worst first'
      parameters: [{$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'},
        {name: minLagSeconds, in: query, description: '3600 if absent.', schema: {type: integer}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [consumer_group, queue_name, partition_name, partition_id, worker_id, offset_lag, time_lag_seconds, lag_hours, oldest_unconsumed_at,
                    last_consumed_at]
                  properties:
                    consumer_group: {type: string}
                    queue_name: {type: string}
                    partition_name: {type: string}
                    partition_id: {type: string, format: uuid}
                    worker_id: {type: [string, 'null'], format: uuid}
                    offset_lag: {type: integer}
                    time_lag_seconds: {type: integer}
                    lag_hours: {type: number}
                    oldest_unconsumed_at: {type: [string, 'null'], format: date-time}
                    last_consumed_at: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}':
    get:
      operationId: getConsumerGroup
      tags: [Consumer groups]
      x-access: readOnly
      summary: 'A group''s cursors, by queue'
      parameters: [{$ref: '#/components/parameters/pathGroup'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                additionalProperties:
                  type: object
                  required: [conflation, paused, partitions]
                  properties:
                    conflation: {type: boolean}
                    paused: {type: boolean}
                    partitions:
                      type: array
                      items:
                        type: object
                        required: [partition, workerId, lastConsumedAt, totalConsumed, offsetLag, timeLagSeconds, leaseActive, paused, held, notBefore]
                        properties:
                          partition: {type: string}
                          workerId: {type: [string, 'null'], format: uuid}
                          lastConsumedAt: {type: [string, 'null'], format: date-time}
                          totalConsumed: {type: integer}
                          offsetLag: {type: integer}
                          timeLagSeconds: {type: integer}
                          leaseActive: {type: boolean}
                          paused: {type: boolean}
                          held: {type: boolean}
                          notBefore: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteConsumerGroup
      tags: [Consumer groups]
      x-access: admin
      summary: Delete a group on every queue
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/deleteMetadata'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupDeleted'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/subscription':
    post:
      operationId: setSubscription
      tags: [Consumer groups]
      x-access: readWrite
      summary: Set where a group starts in new partitions
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/reason'}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, required: [subscriptionTimestamp], properties: {subscriptionTimestamp: {type: string}}}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [success, consumerGroup, newTimestamp, rowsUpdated, note]
                properties:
                  success: {const: true}
                  consumerGroup: {type: string}
                  newTimestamp: {type: string}
                  rowsUpdated: {type: integer}
                  note: {type: string}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}':
    delete:
      operationId: deleteQueueGroup
      tags: [Consumer groups]
      x-access: admin
      summary: Delete a group on one queue
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/deleteMetadata'},
        {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupDeleted'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/seek':
    post:
      operationId: seekGroup
      tags: [Consumer groups]
      x-access: readWrite
      summary: Move all of a group's cursors in a queue
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/SeekRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SeekReply'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/SeekReply'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/consumer-groups/{group}/queues/{queue}/partitions/{partition}/seek':
    post:
      operationId: seekPartition
      tags: [Consumer groups]
      x-access: readWrite
      summary: 'Move one cursor; without a body, to the end'
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'},
        {$ref: '#/components/parameters/reason'}]
      requestBody: {content: {application/json: {schema: {$ref: '#/components/schemas/SeekRequest'}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/SeekReply'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/SeekReply'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/resources/queues/{queue}/pause':
    post:
      operationId: pauseQueue
      tags: [Delivery control]
      x-access: admin
      summary: Pause a queue
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/resources/queues/{queue}/partitions/{partition}/pause':
    post:
      operationId: pausePartition
      tags: [Delivery control]
      x-access: admin
      summary: Pause a partition
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/pause':
    post:
      operationId: pauseGroup
      tags: [Delivery control]
      x-access: admin
      summary: Pause a group
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      requestBody:
        content: {application/json: {schema: {type: object, properties: {resumeAt: {type: string, format: date-time}, resumeAtDepth: {type: integer}}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupSettings'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/partitions/{partition}/pause':
    post:
      operationId: pauseCursor
      tags: [Delivery control]
      x-access: admin
      summary: Pause a partition for one group
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'},
        {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/resources/queues/{queue}/resume':
    post:
      operationId: resumeQueue
      tags: [Delivery control]
      x-access: admin
      summary: Resume a queue
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/resources/queues/{queue}/partitions/{partition}/resume':
    post:
      operationId: resumePartition
      tags: [Delivery control]
      x-access: admin
      summary: Resume a partition
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/resume':
    post:
      operationId: resumeGroup
      tags: [Delivery control]
      x-access: admin
      summary: Resume a group
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupSettings'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/partitions/{partition}/resume':
    post:
      operationId: resumeCursor
      tags: [Delivery control]
      x-access: admin
      summary: Resume a partition for one group
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'},
        {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Paused'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/partitions/{partition}/release':
    post:
      operationId: releaseHold
      tags: [Delivery control]
      x-access: admin
      summary: End a hold
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathPartition'},
        {$ref: '#/components/parameters/reason'}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {action: {type: string, enum: [retry, deadLetter, skip]}}}}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [success, consumerGroup, queue, partition, action]
                properties: {success: {const: true}, consumerGroup: {type: string}, queue: {type: string}, partition: {type: string}, action: {type: string}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/consumer-groups/{group}/queues/{queue}/settings':
    get:
      operationId: getGroupSettings
      tags: [Delivery control]
      x-access: readOnly
      summary: A group's settings and state
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupSettings'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: setGroupSettings
      tags: [Delivery control]
      x-access: admin
      summary: Change the settings named; null clears one
      parameters: [{$ref: '#/components/parameters/pathGroup'}, {$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/reason'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                paused: {type: boolean}
                resumeAt: {type: [string, 'null'], format: date-time}
                resumeAtDepth: {type: [integer, 'null']}
                maxLeases: {type: [integer, 'null']}
                filter: {anyOf: [{$ref: '#/components/schemas/GroupFilter'}, {type: 'null'}]}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/GroupSettings'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/messages:
    get:
      operationId: listMessages
      tags: [Stored messages]
      x-access: readOnly
      summary: 'List messages, newest first'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/namespace'},
        {$ref: '#/components/parameters/task'}, {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'},
        {name: status, in: query, schema: {$ref: '#/components/schemas/MessageStatus'}}, {name: from, in: query, schema: {type: string, format: date-time}},
        {name: to, in: query, schema: {type: string, format: date-time}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/OffsetPage'}
                  - type: object
                    required: [mode, messages]
                    properties:
                      mode: {$ref: '#/components/schemas/ReadingMode'}
                      messages:
                        type: array
                        items:
                          allOf:
                            - {$ref: '#/components/schemas/StoredMessage'}
                            - type: object
                              required: [txnHash, queueStatus, busStatus, queuePriority, payloadAvailable, segment]
                              properties:
                                txnHash: {type: string}
                                queueStatus: {$ref: '#/components/schemas/MessageStatus'}
                                busStatus:
                                  type: object
                                  required: [consumedBy, totalGroups]
                                  properties: {consumedBy: {type: integer}, totalGroups: {type: integer}}
                                queuePriority: {type: integer}
                                payloadAvailable: {type: boolean}
                                segment: {type: object, required: [seq, frameIdx], properties: {seq: {type: integer}, frameIdx: {type: integer}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/messages/{partitionId}/{transactionId}':
    get:
      operationId: getStoredMessage
      tags: [Stored messages]
      x-access: readOnly
      summary: 'A message, and each group''s progress'
      parameters: [{$ref: '#/components/parameters/pathPartitionId'}, {$ref: '#/components/parameters/pathTransactionId'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/StoredMessage'}
                  - type: object
                    required: [errorMessage, queueConfig, mode, consumerGroups]
                    properties:
                      errorMessage: {type: [string, 'null']}
                      queueConfig: {$ref: '#/components/schemas/QueueOptions'}
                      mode: {$ref: '#/components/schemas/ReadingMode'}
                      consumerGroups:
                        type: array
                        items:
                          type: object
                          required: [name, group, consumed, leaseExpiresAt]
                          properties:
                            name: {type: string}
                            group: {type: string}
                            consumed: {type: boolean}
                            leaseExpiresAt: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
    delete:
      operationId: deleteDeadLetters
      tags: [Stored messages]
      x-access: readWrite
      summary: Delete the dead letters of a message
      parameters: [{$ref: '#/components/parameters/pathPartitionId'}, {$ref: '#/components/parameters/pathTransactionId'},
        {$ref: '#/components/parameters/reason'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/AddressOutcome'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/AddressOutcome'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/messages/{partitionId}/{transactionId}/retry':
    post:
      operationId: retryDeadLetters
      tags: [Stored messages]
      x-access: readWrite
      summary: 'Deliver a dead letter again, to the groups that failed it'
      parameters: [{$ref: '#/components/parameters/pathPartitionId'}, {$ref: '#/components/parameters/pathTransactionId'},
        {$ref: '#/components/parameters/reason'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/AddressOutcome'}
                  - type: object
                    required: [queue, partition, dlqRowRemoved, consumerGroups, replayedAs]
                    properties:
                      queue: {type: string}
                      partition: {type: string}
                      dlqRowRemoved: {type: boolean}
                      consumerGroups: {type: array, items: {type: string}}
                      replayedAs: {$ref: '#/components/schemas/PushResult'}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/AddressOutcome'}, {$ref: '#/components/schemas/Error'}]}}}
  /api/v1/dlq:
    get:
      operationId: listDlq
      tags: [Stored messages]
      x-access: readOnly
      summary: 'List dead letters, newest first'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyPartition'}, {$ref: '#/components/parameters/pageLimit'},
        {$ref: '#/components/parameters/pageOffset'}, {name: consumerGroup, in: query, schema: {type: string}},
        {name: from, in: query, schema: {type: string, format: date-time}}, {name: to, in: query, schema: {type: string, format: date-time}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/OffsetPage'}
                  - type: object
                    required: [messages]
                    properties:
                      messages:
                        type: array
                        items:
                          allOf:
                            - {$ref: '#/components/schemas/StoredFields'}
                            - type: object
                              required: [id, messageId, transactionId, data, errorMessage, partitionId, queue, partition, consumerGroup, worker, offset,
                                retryCount, attempts, createdAt, failedAt, pushedAt]
                              properties:
                                id: {type: string, format: uuid}
                                messageId: {type: string, format: uuid}
                                transactionId: {type: string}
                                data: {}
                                errorMessage: {type: [string, 'null']}
                                partitionId: {type: string, format: uuid}
                                queue: {type: string}
                                partition: {type: string}
                                consumerGroup: {type: string}
                                worker: {type: [string, 'null']}
                                offset: {type: integer}
                                retryCount: {type: integer, description: Failures charged.}
                                attempts: {type: integer, description: Deliveries.}
                                createdAt: {type: string, format: date-time}
                                failedAt: {type: string, format: date-time}
                                pushedAt: {type: string, format: date-time}
                                isEncrypted: {type: boolean}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/traces:
    post:
      operationId: recordTrace
      tags: [Stored messages]
      x-access: readWrite
      summary: Attach a note to a message
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [partitionId, transactionId, data]
              properties:
                partitionId: {type: string, format: uuid}
                transactionId: {type: string}
                data: {}
                traceNames: {anyOf: [{type: string}, {type: array, items: {type: string}}]}
                eventType: {type: string}
                consumerGroup: {type: string}
      responses:
        '201':
          description: Created
          content:
            application/json:
              schema: {type: object, required: [success, traceId], properties: {success: {const: true}, traceId: {type: string, format: uuid}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/traces/names:
    get:
      operationId: getTraceNames
      tags: [Stored messages]
      x-access: readOnly
      summary: 'List trace names, last used first'
      parameters: [{$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [trace_names, names, total, pagination]
                properties:
                  trace_names:
                    type: array
                    items:
                      type: object
                      required: [trace_name, trace_count, message_count, last_seen]
                      properties:
                        trace_name: {type: string}
                        trace_count: {type: integer}
                        message_count: {type: integer}
                        last_seen: {type: string, format: date-time}
                  names:
                    type: array
                    items:
                      type: object
                      required: [name, count, firstSeen, lastSeen]
                      properties:
                        name: {type: string}
                        count: {type: integer}
                        firstSeen: {type: string, format: date-time}
                        lastSeen: {type: string, format: date-time}
                  total: {type: integer}
                  pagination: {$ref: '#/components/schemas/Pagination'}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/traces/by-name/{traceName}':
    get:
      operationId: getTracesByName
      tags: [Stored messages]
      x-access: readOnly
      summary: 'The traces of a name, oldest first'
      parameters: [{$ref: '#/components/parameters/pathTraceName'}, {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TraceList'}}}}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/traces/{partitionId}/{transactionId}':
    get:
      operationId: getTracesOfMessage
      tags: [Stored messages]
      x-access: readOnly
      summary: 'The traces of a message, oldest first'
      parameters: [{$ref: '#/components/parameters/pathPartitionId'}, {$ref: '#/components/parameters/pathTransactionId'},
        {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TraceList'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/timers:
    post:
      operationId: changeTimers
      tags: [Timers]
      x-access: writeOnly
      summary: 'Schedule or cancel timers, all or none'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{type: object, required: [operations], properties: {operations: {type: array, items: {$ref: '#/components/schemas/TimerOperation'}}}},
                {type: array, items: {$ref: '#/components/schemas/TimerOperation'}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {type: object, required: [results], properties: {results: {type: array, items: {$ref: '#/components/schemas/TimerResult'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/timers/{queue}':
    get:
      operationId: listQueueTimers
      tags: [Timers]
      x-access: readOnly
      summary: List a queue's timers by key
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {name: after, in: query, schema: {type: string}},
        {name: limit, in: query, schema: {type: integer}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [rows, truncated, nextAfter]
                properties:
                  rows: {type: array, items: {$ref: '#/components/schemas/TimerRecord'}}
                  truncated: {type: boolean}
                  nextAfter: {type: [string, 'null']}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/timers/{queue}/{timerKey}':
    get:
      operationId: peekTimer
      tags: [Timers]
      x-access: readOnly
      summary: Read a timer
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathTimerKey'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                anyOf:
                  - allOf: [{$ref: '#/components/schemas/TimerRecord'},
                      {type: object, required: [found, payload], properties: {found: {const: true}, payload: {type: string, description: Base64.}}}]
                  - {type: object, required: [found, queue, timerKey], properties: {found: {const: false}, queue: {type: string}, timerKey: {type: string}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
    delete:
      operationId: cancelTimer
      tags: [Timers]
      x-access: readWrite
      summary: Cancel a timer
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pathTimerKey'},
        {name: txn, in: query, description: Echoed if the timer is absent., schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TimerResult'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
  /api/v1/kv:
    post:
      operationId: runKv
      tags: [Key/value]
      x-access: readWrite
      summary: Run key/value operations atomically
      requestBody:
        required: true
        content:
          application/json:
            schema:
              anyOf: [{type: object, required: [operations], properties: {operations: {type: array, items: {$ref: '#/components/schemas/KvOperation'}}}},
                {type: array, items: {$ref: '#/components/schemas/KvOperation'}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                anyOf: [{type: object, required: [results], properties: {results: {type: array, items: {$ref: '#/components/schemas/KvResult'}}}},
                  {$ref: '#/components/schemas/KvPrecondition'}]
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
  '/api/v1/kv/{ns}/{key}':
    get:
      operationId: getKv
      tags: [Key/value]
      x-access: readOnly
      summary: Read an entry
      parameters: [{$ref: '#/components/parameters/pathNs'}, {$ref: '#/components/parameters/pathKey'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/KvResult'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
    put:
      operationId: putKv
      tags: [Key/value]
      x-access: readWrite
      summary: Write an entry
      parameters: [{$ref: '#/components/parameters/pathNs'}, {$ref: '#/components/parameters/pathKey'}]
      requestBody: {required: true, content: {application/json: {schema: {$ref: '#/components/schemas/KvWrite'}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/KvResult'}, {$ref: '#/components/schemas/KvPrecondition'}]}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
    delete:
      operationId: deleteKv
      tags: [Key/value]
      x-access: readWrite
      summary: Delete an entry
      parameters: [{$ref: '#/components/parameters/pathNs'}, {$ref: '#/components/parameters/pathKey'}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {expect: {type: integer}, required: {type: boolean}}}}}}
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/KvResult'}, {$ref: '#/components/schemas/KvPrecondition'}]}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StateError'}, {$ref: '#/components/schemas/Error'}]}}}
  /api/v1/system/kv-timers:
    get:
      operationId: getStateSwitches
      tags: [Key/value]
      x-access: admin
      summary: Whether key/value and timers are on
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StateSwitches'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: setStateSwitches
      tags: [Key/value]
      x-access: admin
      summary: Switch key/value or timers on or off
      parameters: [{$ref: '#/components/parameters/reason'}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object, properties: {kv: {type: boolean}, timersSchedule: {type: boolean}, timersFire: {type: boolean}}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StateSwitches'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /streams/v1/queries:
    post:
      operationId: registerStream
      tags: [Streams]
      x-access: readWrite
      summary: Register a stream query
      parameters: [{$ref: '#/components/parameters/reason'}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name, source_queue, config_hash]
              properties:
                name: {type: string}
                source_queue: {type: string}
                config_hash: {type: string, description: Any text that changes with the logic.}
                sink_queue: {type: string}
                reset: {type: boolean, description: Wipe the state if the hash differs.}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [success, query_id, name, config_hash, fresh, reset]
                properties:
                  success: {const: true}
                  query_id: {type: string, format: uuid}
                  name: {type: string}
                  config_hash: {type: string}
                  fresh: {type: boolean}
                  reset: {type: boolean}
        '409':
          description: Its state was built with another hash
          content:
            application/json:
              schema:
                type: object
                required: [success, query_id, name, error]
                properties: {success: {const: false}, query_id: {type: string, format: uuid}, name: {type: string}, error: {type: string}}
        default: {$ref: '#/components/responses/Failure'}
  /streams/v1/state/get:
    post:
      operationId: getStreamState
      tags: [Streams]
      x-access: readOnly
      summary: Read a partition's state
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query_id, partition_id]
              properties:
                query_id: {type: string, format: uuid}
                partition_id: {type: string, format: uuid}
                keys: {type: array, items: {type: string}}
                key_prefix: {type: string}
                ripe_at_or_before: {type: number}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StreamStateReply'}}}}
        default:
          description: A refusal or a failure
          content: {application/json: {schema: {anyOf: [{$ref: '#/components/schemas/StreamStateReply'}, {$ref: '#/components/schemas/Error'}]}}}
  /streams/v1/state/due:
    post:
      operationId: listDueStreamPartitions
      tags: [Streams]
      x-access: readWrite
      summary: List the quiet partitions whose windows are due
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query_id, consumer_group]
              properties:
                query_id: {type: string, format: uuid}
                consumer_group: {type: string}
                after: {type: string, format: uuid}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [success, now_ms, partition_ids, next_after]
                properties:
                  success: {type: boolean}
                  now_ms: {type: integer}
                  partition_ids: {type: array, items: {type: string, format: uuid}}
                  next_after: {type: [string, 'null'], format: uuid}
        default: {$ref: '#/components/responses/Failure'}
  /streams/v1/cycle:
    post:
      operationId: commitCycle
      tags: [Streams]
      x-access: readWrite
      summary: 'Commit state, output and an ack together'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [query_id, partition_id]
              properties:
                query_id: {type: string, format: uuid}
                partition_id: {type: string, format: uuid}
                consumer_group: {type: string}
                state_ops:
                  type: array
                  items: {type: object, required: [type, key], properties: {type: {type: string, enum: [upsert, delete, expect]}, key: {type: string}, value: {}}}
                push_items:
                  type: array
                  items:
                    type: object
                    required: [queue]
                    properties: {queue: {type: string}, partition: {type: string}, messageId: {type: string}, transactionId: {type: string}, payload: {}}
                ack: {type: object, required: [leaseId], properties: {leaseId: {type: string, format: uuid}, status: {type: string}, count: {type: integer}}}
                release_lease: {type: boolean}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/CycleReply'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /health:
    get:
      operationId: getHealth
      tags: [Status]
      x-access: public
      summary: Ask the database
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}}
        '503': {description: The database is away, content: {application/json: {schema: {$ref: '#/components/schemas/Health'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /health/live:
    get:
      operationId: getLiveness
      tags: [Status]
      x-access: public
      summary: Whether the process answers
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [live]}}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /health/ready:
    get:
      operationId: getReadiness
      tags: [Status]
      x-access: public
      summary: Whether pushes are taken
      security: []
      responses:
        '200':
          description: OK
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [ready, spooling]}}}}}
        '503':
          description: Neither the database nor the spool takes them
          content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string, enum: [unready]}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /status:
    get:
      operationId: getBrokerStatus
      tags: [Status]
      x-access: readOnly
      summary: 'Report on this broker, without the database'
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/BrokerStatus'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /metrics:
    get:
      operationId: getMetrics
      tags: [Status]
      x-access: public
      summary: A few figures of this broker
      security: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [uptime, requests, messages, database, memory, cpu]
                properties:
                  uptime: {type: number}
                  requests: {type: object, required: [total, rate], properties: {total: {type: integer}, rate: {type: number}}}
                  messages: {type: object, required: [total, rate], properties: {total: {type: integer}, rate: {type: number}}}
                  database:
                    type: object
                    required: [poolSize, idleConnections, waitingRequests]
                    properties: {poolSize: {type: integer}, idleConnections: {type: integer}, waitingRequests: {type: integer}}
                  memory:
                    type: object
                    required: [rss, heapTotal, heapUsed, external, arrayBuffers]
                    properties:
                      rss: {type: integer}
                      heapTotal: {type: integer}
                      heapUsed: {type: integer}
                      external: {type: integer}
                      arrayBuffers: {type: integer}
                  cpu: {type: object, required: [user, system], properties: {user: {type: integer}, system: {type: integer}}, description: In microseconds.}
        default: {$ref: '#/components/responses/Failure'}
  /metrics/prometheus:
    get:
      operationId: getPrometheus
      tags: [Status]
      x-access: public
      summary: 'Every series, for Prometheus'
      security: []
      responses: {'200': {description: OK, content: {text/plain: {schema: {type: string}}}}, default: {$ref: '#/components/responses/Failure'}}
  /api/v1/status:
    get:
      operationId: getStatus
      tags: [Status]
      x-access: readOnly
      summary: 'Throughput, counters, leases, brokers and errors'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [pointCount, throughput, queues, messages, leases, deadLetterQueue, workers, errors, statsAge]
                    properties:
                      pointCount: {type: integer}
                      throughput:
                        type: array
                        items:
                          type: object
                          required: [timestamp, ingested, processed, ingestedPerSecond, processedPerSecond, avgLagMs, maxLagMs]
                          properties:
                            timestamp: {type: string, format: date-time}
                            ingested: {type: integer}
                            processed: {type: integer}
                            ingestedPerSecond: {type: number}
                            processedPerSecond: {type: number}
                            avgLagMs: {type: [number, 'null']}
                            maxLagMs: {type: [number, 'null']}
                      queues: {type: array, items: {$ref: '#/components/schemas/QueueStatus'}}
                      messages: {$ref: '#/components/schemas/Counters'}
                      leases:
                        type: object
                        required: [active, partitionsWithLeases]
                        properties: {active: {type: integer}, partitionsWithLeases: {type: integer}}
                      deadLetterQueue: {type: object, required: [totalMessages], properties: {totalMessages: {type: integer}}}
                      workers: {type: array, items: {$ref: '#/components/schemas/BrokerPresence'}}
                      errors:
                        type: object
                        required: [ackFailed, dlqMessages, dbErrors]
                        properties: {ackFailed: {type: integer}, dlqMessages: {type: integer}, dbErrors: {type: integer}}
                      statsAge: {type: number}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/status/queues:
    get:
      operationId: listQueueStatus
      tags: [Status]
      x-access: readOnly
      summary: Counters by queue
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [queues, total, pagination]
                properties:
                  queues: {type: array, items: {$ref: '#/components/schemas/QueueStatus'}}
                  total: {type: integer}
                  pagination: {$ref: '#/components/schemas/Pagination'}
        default: {$ref: '#/components/responses/Failure'}
  '/api/v1/status/queues/{queue}':
    get:
      operationId: getQueueStatus
      tags: [Status]
      x-access: readOnly
      summary: Counters by partition
      parameters: [{$ref: '#/components/parameters/pathQueue'}, {$ref: '#/components/parameters/pageLimit'}, {$ref: '#/components/parameters/pageOffset'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/StatusCounters'}
                  - type: object
                    required: [queue, partitionCount, totals, partitions]
                    properties:
                      queue:
                        type: object
                        required: [id, name, namespace, task, priority, createdAt, config]
                        properties:
                          id: {type: string, format: uuid}
                          name: {type: string}
                          namespace: {type: string}
                          task: {type: string}
                          priority: {type: integer}
                          createdAt: {type: string, format: date-time}
                          config:
                            type: object
                            required: [leaseTime, retryLimit, retryDelay, ttl, maxQueueSize, deadLetterQueue]
                            properties:
                              leaseTime: {type: integer}
                              retryLimit: {type: integer}
                              retryDelay: {type: integer}
                              ttl: {type: integer}
                              maxQueueSize: {type: integer}
                              deadLetterQueue: {type: boolean}
                      partitionCount: {type: integer}
                      totals: {type: object, required: [messages], properties: {messages: {$ref: '#/components/schemas/Counters'}}}
                      partitions:
                        type: array
                        items:
                          type: object
                          required: [id, name, createdAt, messages, stats, cursor, lastActivity, oldestMessage, newestMessage]
                          properties:
                            id: {type: string, format: uuid}
                            name: {type: string}
                            createdAt: {type: string, format: date-time}
                            messages: {$ref: '#/components/schemas/Counters'}
                            stats: {$ref: '#/components/schemas/Counters'}
                            cursor:
                              type: object
                              required: [totalConsumed, batchesConsumed]
                              properties: {totalConsumed: {type: integer}, batchesConsumed: {type: integer}}
                            lastActivity: {type: [string, 'null'], format: date-time}
                            oldestMessage: {type: [string, 'null'], format: date-time}
                            newestMessage: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/status/buffers:
    get:
      operationId: getBuffers
      tags: [Status]
      x-access: readOnly
      summary: 'The pushes in the spool, and whether the database is reached'
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [pending, failed, worker, dbHealthy]
                properties: {pending: {type: integer}, failed: {type: integer}, worker: {type: integer}, dbHealthy: {type: boolean}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/status/analytics:
    get:
      operationId: getPushCounts
      tags: [Analytics]
      x-access: readOnly
      summary: 'Messages pushed, over 24 hours by default'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {name: from, in: query, schema: {type: string, format: date-time}}, {name: to, in: query, schema: {type: string, format: date-time}},
        {name: interval, in: query, schema: {type: string, enum: [minute, hour, day]}}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [dataPoints, interval, from, to]
                properties:
                  dataPoints:
                    type: array
                    items:
                      type: object
                      required: [timestamp, messages]
                      properties: {timestamp: {type: string, format: date-time}, messages: {type: integer}}
                  interval: {type: string}
                  from: {type: string, format: date-time}
                  to: {type: string, format: date-time}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/queue-lag:
    get:
      operationId: getQueueLag
      tags: [Analytics]
      x-access: readOnly
      summary: Time from push to delivery
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: array
                items:
                  allOf:
                    - {$ref: '#/components/schemas/DeliveryWait'}
                    - type: object
                      required: [bucketMinutes, bucketTime]
                      properties: {bucketMinutes: {type: integer}, bucketTime: {type: string, format: date-time}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/queue-ops:
    get:
      operationId: getQueueOps
      tags: [Analytics]
      x-access: readOnly
      summary: 'Pushes, pops, acks and partitions'
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [queues, series]
                    properties:
                      queues: {type: array, items: {type: string}}
                      series:
                        type: array
                        items:
                          type: object
                          required: [bucket, queueName, pushRequests, pushMessages, popMessages, popEmpty, ackRequests, ackSuccess, ackFailed, transactions,
                            partitionsCreated, partitionsDeleted, parkedCount, partitionCount, avgLagMs, maxLagMs, pushPerSecond, popPerSecond, ackPerSecond,
                            emptyPerSecond]
                          properties:
                            bucket: {type: string, format: date-time}
                            queueName: {type: string}
                            pushRequests: {type: integer}
                            pushMessages: {type: integer}
                            popMessages: {type: integer}
                            popEmpty: {type: integer}
                            ackRequests: {type: integer}
                            ackSuccess: {type: integer}
                            ackFailed: {type: integer}
                            transactions: {type: integer}
                            partitionsCreated: {type: integer}
                            partitionsDeleted: {type: integer}
                            parkedCount: {type: integer}
                            partitionCount: {type: [integer, 'null']}
                            avgLagMs: {type: [number, 'null']}
                            maxLagMs: {type: [number, 'null']}
                            pushPerSecond: {type: number}
                            popPerSecond: {type: number}
                            ackPerSecond: {type: number}
                            emptyPerSecond: {type: number}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/queue-parked-replicas:
    get:
      operationId: getParkedPops
      tags: [Analytics]
      x-access: readOnly
      summary: Waiting pops by broker
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [series, replicas]
                    properties:
                      series:
                        type: array
                        items:
                          type: object
                          required: [bucket, queueName, hostname, workerId, parkedCount]
                          properties:
                            bucket: {type: string, format: date-time}
                            queueName: {type: string}
                            hostname: {type: string}
                            workerId: {type: string, format: uuid}
                            parkedCount: {type: integer}
                      replicas:
                        type: array
                        items: {type: object, required: [hostname, workerId], properties: {hostname: {type: string}, workerId: {type: string, format: uuid}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/retention:
    get:
      operationId: getRemovals
      tags: [Analytics]
      x-access: readOnly
      summary: Messages that retention deleted
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [totals, series]
                    properties:
                      totals: {$ref: '#/components/schemas/Removals'}
                      series:
                        type: array
                        items:
                          allOf: [{$ref: '#/components/schemas/Removals'},
                            {type: object, required: [bucket], properties: {bucket: {type: string, format: date-time}}}]
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/worker-metrics:
    get:
      operationId: getBrokerTraffic
      tags: [Analytics]
      x-access: readOnly
      summary: The brokers' traffic
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/namespace'}, {$ref: '#/components/parameters/task'},
        {$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}, {$ref: '#/components/parameters/hostname'},
        {$ref: '#/components/parameters/workerId'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [pointCount, timeSeries, summary, workers, queues]
                    properties:
                      pointCount: {type: integer}
                      timeSeries:
                        type: array
                        items:
                          allOf: [{$ref: '#/components/schemas/BrokerTraffic'},
                            {type: object, required: [timestamp], properties: {timestamp: {type: string, format: date-time}}}]
                      summary: {$ref: '#/components/schemas/BrokerTraffic'}
                      workers: {type: array, items: {$ref: '#/components/schemas/BrokerPresence'}}
                      queues: {type: array, items: {$ref: '#/components/schemas/DeliveryWait'}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/system-metrics:
    get:
      operationId: getBrokerResources
      tags: [Analytics]
      x-access: readOnly
      summary: 'The brokers'' CPU, memory and connections'
      parameters: [{$ref: '#/components/parameters/since'}, {$ref: '#/components/parameters/until'}, {$ref: '#/components/parameters/hostname'},
        {$ref: '#/components/parameters/workerId'}]
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/Period'}
                  - type: object
                    required: [replicaCount, replicas]
                    properties:
                      replicaCount: {type: integer}
                      replicas:
                        type: array
                        items:
                          type: object
                          required: [hostname, workerId, timeSeries]
                          properties:
                            hostname: {type: string}
                            workerId: {type: string, format: uuid}
                            timeSeries:
                              type: array
                              items:
                                type: object
                                required: [timestamp, metrics]
                                properties:
                                  timestamp: {type: string, format: date-time}
                                  metrics:
                                    type: object
                                    required: [cpuUserPercent, cpuSystemPercent, memoryBytes, poolSize, poolIdle, poolActive, eventLoopLagMs]
                                    properties:
                                      cpuUserPercent: {$ref: '#/components/schemas/Gauge'}
                                      cpuSystemPercent: {$ref: '#/components/schemas/Gauge'}
                                      memoryBytes: {$ref: '#/components/schemas/Gauge'}
                                      poolSize: {$ref: '#/components/schemas/Gauge'}
                                      poolIdle: {$ref: '#/components/schemas/Gauge'}
                                      poolActive: {$ref: '#/components/schemas/Gauge'}
                                      eventLoopLagMs: {$ref: '#/components/schemas/Gauge'}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/analytics/postgres-stats:
    get:
      operationId: getPostgresStats
      tags: [Analytics]
      x-access: readOnly
      summary: Running statements and table sizes
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [timestamp, database, sizeBytes, connections, commits, rollbacks, deadlocks, cacheHitRatio, activeQueries, tableSizes]
                properties:
                  timestamp: {type: string, format: date-time}
                  database: {type: string}
                  sizeBytes: {type: integer}
                  connections: {type: integer}
                  commits: {type: integer}
                  rollbacks: {type: integer}
                  deadlocks: {type: integer}
                  cacheHitRatio: {type: [number, 'null']}
                  activeQueries:
                    type: array
                    items:
                      type: object
                      required: [pid, application, state, waitEventType, waitEvent, query, durationSeconds]
                      properties:
                        pid: {type: integer}
                        application: {type: [string, 'null']}
                        state: {type: [string, 'null']}
                        waitEventType: {type: [string, 'null']}
                        waitEvent: {type: [string, 'null']}
                        query: {type: [string, 'null']}
                        durationSeconds: {type: [number, 'null']}
                  tableSizes:
                    type: array
                    items:
                      type: object
                      required: [table, totalBytes, liveRows, deadRows, lastVacuum]
                      properties:
                        table: {type: string}
                        totalBytes: {type: integer}
                        liveRows: {type: [integer, 'null']}
                        deadRows: {type: [integer, 'null']}
                        lastVacuum: {type: [string, 'null'], format: date-time}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/system/maintenance:
    get:
      operationId: getPushMaintenance
      tags: [System]
      x-access: admin
      summary: Whether pushes go to the spool
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: '#/components/schemas/PushMaintenance'}
                  - type: object
                    required: [popMaintenanceMode, bufferStats]
                    properties:
                      popMaintenanceMode: {type: [boolean, 'null']}
                      bufferStats:
                        type: object
                        required: [pendingCount, failedCount, dbHealthy, failedFiles]
                        properties:
                          pendingCount: {type: integer}
                          failedCount: {type: integer}
                          dbHealthy: {type: boolean}
                          failedFiles:
                            type: object
                            required: [count, totalBytes, totalMB, failoverCount, qos0Count]
                            properties:
                              count: {type: integer}
                              totalBytes: {type: integer}
                              totalMB: {type: number}
                              failoverCount: {type: integer}
                              qos0Count: {type: integer}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: setPushMaintenance
      tags: [System]
      x-access: admin
      summary: 'Send every push to the spool, or end that'
      parameters: [{$ref: '#/components/parameters/reason'}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [enabled], properties: {enabled: {type: boolean}}}}}}
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema: {allOf: [{$ref: '#/components/schemas/PushMaintenance'}, {type: object, required: [message], properties: {message: {type: string}}}]}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/system/maintenance/pop:
    get:
      operationId: getPopMaintenance
      tags: [System]
      x-access: admin
      summary: Whether every pop is empty
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PopMaintenance'}}}}
        default: {$ref: '#/components/responses/Failure'}
    post:
      operationId: setPopMaintenance
      tags: [System]
      x-access: admin
      summary: 'Make every pop empty, or end that'
      parameters: [{$ref: '#/components/parameters/reason'}]
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [enabled], properties: {enabled: {type: boolean}}}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/PopMaintenance'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/system/shared-state:
    get:
      operationId: getSharedState
      tags: [System]
      x-access: admin
      summary: The maintenance switches
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [enabled, reason, maintenance_mode, pop_maintenance_mode]
                properties: {enabled: {type: boolean}, reason: {type: string}, maintenance_mode: {type: boolean}, pop_maintenance_mode: {type: boolean}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/stats/refresh:
    post:
      operationId: refreshStats
      tags: [System]
      x-access: admin
      summary: Compute the overview now
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Overview'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /internal/api/notify:
    post:
      operationId: notify
      tags: [System]
      x-access: admin
      summary: Make this broker catch up with the database
      requestBody: {required: true, content: {application/json: {schema: {type: object, required: [queue], properties: {queue: {type: string}}}}}}
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, required: [status], properties: {status: {type: string}}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /auth/me:
    get:
      operationId: getIdentity
      tags: [System]
      x-access: public
      summary: 'The caller, as Queen''s dashboard asks for it'
      security: []
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [user_id, email, act_cluster_header, tenant_slug, role, cluster, is_operator, operator_enabled, operator_live, standalone,
                  acting_cluster, clusters]
                properties:
                  user_id: {type: string}
                  email: {type: [string, 'null']}
                  act_cluster_header: {type: [string, 'null']}
                  tenant_slug: {type: string}
                  role: {type: string}
                  cluster: {type: string}
                  is_operator: {type: boolean}
                  operator_enabled: {type: boolean}
                  operator_live: {type: boolean}
                  standalone: {type: boolean}
                  acting_cluster: {type: object, required: [id, slug], properties: {id: {type: string}, slug: {type: string}}}
                  clusters:
                    type: array
                    items:
                      type: object
                      required: [id, slug, role, tenant_slug, tenant_id, status, cell_slug]
                      properties:
                        id: {type: string}
                        slug: {type: string}
                        role: {type: string}
                        tenant_slug: {type: string}
                        tenant_id: {type: string, format: uuid}
                        status: {type: string}
                        cell_slug: {type: string}
        default: {$ref: '#/components/responses/Failure'}
  /auth/login:
    get:
      operationId: logIn
      tags: [System]
      x-access: public
      summary: Go to the console
      security: []
      responses: {'302': {description: A redirect to /}, default: {$ref: '#/components/responses/Failure'}}
  /auth/logout:
    post:
      operationId: logOut
      tags: [System]
      x-access: public
      summary: Answer that no session is left
      security: []
      responses:
        '200': {description: OK, content: {application/json: {schema: {type: object, required: [ok], properties: {ok: {const: true}}}}}}
        default: {$ref: '#/components/responses/Failure'}
  /:
    get:
      operationId: getConsole
      tags: [Console]
      x-access: public
      summary: The console's page
      security: []
      responses:
        '200': {description: OK, content: {text/html: {schema: {type: string}}}}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Failure'}
  '/assets/{name}':
    get:
      operationId: getAsset
      tags: [Console]
      x-access: public
      summary: A file of the console
      security: []
      parameters: [{$ref: '#/components/parameters/pathName'},
        {name: v, in: query, description: 'The version of the file, which lets it be cached for good.', schema: {type: string}}]
      responses:
        '200':
          description: OK
          content:
            text/html: {schema: {type: string}}
            text/javascript: {schema: {type: string}}
            text/css: {schema: {type: string}}
            text/plain: {schema: {type: string}}
            image/svg+xml: {schema: {type: string}}
            font/woff2: {schema: {type: string}}
        '304': {description: Not modified}
        default: {$ref: '#/components/responses/Failure'}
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
      parameters: [{$ref: '#/components/parameters/anyQueue'}, {$ref: '#/components/parameters/anyGroup'}, {$ref: '#/components/parameters/limit'},
        {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/order'}, {$ref: '#/components/parameters/q'},
        {name: snoozed, in: query, description: List the snoozed ones too., schema: {type: boolean}}]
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
  /api/v1/ops/keys:
    get:
      operationId: getKeys
      tags: [Overview]
      x-access: admin
      summary: The encryption keys that brokers have and that stored data needs
      responses:
        '200':
          description: OK
          content:
            application/json:
              schema:
                type: object
                required: [asOf, currentKeyId, keys, brokers]
                properties:
                  asOf: {type: string, format: date-time}
                  currentKeyId: {type: [string, 'null'], description: Null unless all brokers encrypt with the same key.}
                  keys:
                    type: array
                    items:
                      description: A count stops at a million.
                      type: object
                      required: [id, state, segments, deadLetters, timers, staged]
                      properties:
                        id: {type: string}
                        state: {type: string, enum: [current, needed, unused, missing]}
                        segments: {type: integer}
                        deadLetters: {type: integer, description: With those in the bin.}
                        timers: {type: integer, description: With delayed messages.}
                        staged: {type: integer, description: 'Uploads and previews, which expire by themselves.'}
                  brokers:
                    type: array
                    items:
                      type: object
                      required: [id, name, currentKeyId, keyIds]
                      properties:
                        id: {type: string, format: uuid}
                        name: {type: string}
                        currentKeyId: {type: [string, 'null']}
                        keyIds: {type: array, items: {type: string}}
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
      parameters: [{$ref: '#/components/parameters/queue'}, {$ref: '#/components/parameters/anyPartition'},
        {name: group, in: query, description: Queue mode if absent., schema: {type: string}}]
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
        {$ref: '#/components/parameters/after'}, {name: transactionId, in: query, schema: {type: string}}, {name: name, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TracePage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/trace-names:
    get:
      operationId: listTraceNames
      tags: [Browsing]
      x-access: readOnly
      summary: List trace names
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/q'}]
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
        {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/q'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/TimerPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/timer:
    get:
      operationId: getTimer
      tags: [Browsing]
      x-access: readOnly
      summary: One timer
      parameters: [{$ref: '#/components/parameters/queue'}, {name: key, in: query, schema: {type: string}}, {name: id, in: query, schema: {type: string}}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/Timer'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/kv:
    get:
      operationId: listKv
      tags: [Browsing]
      x-access: readOnly
      summary: List key/value entries
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/q'},
        {name: namespace, in: query, schema: {type: string}}, {name: prefix, in: query, schema: {type: string}}]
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
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/q'}]
      responses:
        '200': {description: OK, content: {application/json: {schema: {$ref: '#/components/schemas/StreamPage'}}}}
        default: {$ref: '#/components/responses/Failure'}
  /api/v1/ops/stream-state:
    get:
      operationId: listStreamState
      tags: [Browsing]
      x-access: readOnly
      summary: The state of a stream query
      parameters: [{$ref: '#/components/parameters/limit'}, {$ref: '#/components/parameters/after'}, {$ref: '#/components/parameters/q'},
        {name: name, in: query, required: true, schema: {type: string}}]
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
        {$ref: '#/components/parameters/q'}, {name: sort, in: query, schema: {type: string, enum: [count]}}]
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
      requestBody: {content: {application/json: {schema: {type: object, properties: {reason: {type: [string, 'null']}}}}}}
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
        {name: what, in: query, schema: {type: string, enum: [messages, deadLetters]}}, {name: format, in: query, schema: {type: string, enum: [ndjson, csv]}},
        {name: offset, in: query, schema: {type: integer}}]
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
    pageLimit: {name: limit, in: query, description: 'Above 10,000 it is lowered to that.', schema: {type: integer}}
    pageOffset: {name: offset, in: query, schema: {type: integer}}
    reason: {name: X-Reason, in: header, description: Kept in the audit record., schema: {type: string}}
    namespace: {name: namespace, in: query, schema: {type: string}}
    task: {name: task, in: query, schema: {type: string}}
    consumerGroup: {name: consumerGroup, in: query, schema: {type: string, default: __QUEUE_MODE__}}
    batch: {name: batch, in: query, description: Most messages in all., schema: {type: integer, default: 200}}
    partitions: {name: partitions, in: query, description: 'Most partitions; 0 for up to 1,000.', schema: {type: integer, default: 1}}
    wait: {name: wait, in: query, description: Wait for messages., schema: {type: boolean, default: false}}
    timeout: {name: timeout, in: query, description: 'How long to wait, in milliseconds.', schema: {type: integer, default: 30000}}
    leaseSeconds: {name: leaseSeconds, in: query, description: In place of the leaseTime of the queue., schema: {type: integer}}
    autoAck: {name: autoAck, in: query, description: 'Finish the messages at once, with no lease.', schema: {type: boolean, default: false}}
    subscriptionMode: {name: subscriptionMode, in: query, description: 'Where a new group starts: `new` or `all`.', schema: {type: string}}
    subscriptionFrom: {name: subscriptionFrom, in: query, description: '`now` or a time, in place of the mode.', schema: {type: string}}
    worker: {name: worker, in: query, description: Names the consumer in leases and dead letters., schema: {type: string}}
    filter: {name: filter, in: query, description: 'The GroupFilter of a new subscription, as JSON.', schema: {type: string}}
    deleteMetadata: {name: deleteMetadata, in: query, description: False keeps the subscription and the settings., schema: {type: boolean, default: true}}
    pathQueue: {name: queue, in: path, required: true, schema: {type: string}}
    pathPartition: {name: partition, in: path, required: true, schema: {type: string}}
    pathLeaseId: {name: leaseId, in: path, required: true, schema: {type: string}}
    pathGroup: {name: group, in: path, required: true, schema: {type: string}}
    pathPartitionId: {name: partitionId, in: path, required: true, schema: {type: string}}
    pathTransactionId: {name: transactionId, in: path, required: true, schema: {type: string}}
    pathTraceName: {name: traceName, in: path, required: true, schema: {type: string}}
    pathTimerKey: {name: timerKey, in: path, required: true, schema: {type: string}}
    pathNs: {name: ns, in: path, required: true, schema: {type: string}}
    pathKey: {name: key, in: path, required: true, schema: {type: string}}
    since: {name: from, in: query, description: An hour before `to` if absent., schema: {type: string, format: date-time}}
    until: {name: to, in: query, description: Now if absent., schema: {type: string, format: date-time}}
    hostname: {name: hostname, in: query, description: The name of a broker., schema: {type: string}}
    workerId: {name: workerId, in: query, description: The id of a broker., schema: {type: string}}
    pathName: {name: name, in: path, required: true, schema: {type: string}}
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
        detail: {type: string, description: More about a refused token.}
        field: {type: string, description: The input at fault.}
        writer: {type: integer, description: 'With the code `in_doubt`, the connection that made the commit.'}
        commit: {type: integer, description: 'With the code `in_doubt`, its number on that connection.'}
        readings:
          type: array
          items: {type: object, required: [time, label], properties: {time: {type: string, format: date-time}, label: {type: string}}}
          description: What an ambiguous time could mean.
    DeliveryFields:
      description: What a message may carry beside its payload.
      type: object
      properties:
        headers: {type: object, additionalProperties: {type: string}}
        traceparent: {type: string, description: A W3C trace context.}
        ttlSeconds: {type: integer, description: After this it is not delivered.}
        priority: {type: integer, description: '0 to 9.'}
        delayMs: {type: integer}
        deliverAt: {type: string, format: date-time}
    Origin:
      description: The message that another is a copy of.
      type: object
      required: [action, queue, partition, offset, messageId, operationId]
      properties:
        action: {type: string, enum: [redrive, move, resend]}
        queue: {type: string}
        partition: {type: string}
        offset: {type: integer}
        messageId: {type: string, format: uuid}
        operationId: {type: string, format: uuid}
        edited: {type: boolean}
    StoredFields:
      description: The envelope of a stored message.
      allOf:
        - {$ref: '#/components/schemas/DeliveryFields'}
        - type: object
          required: [traceId, producerSub]
          properties:
            traceId: {type: [string, 'null']}
            producerSub: {type: [string, 'null']}
            redrives: {type: integer}
            origin: {$ref: '#/components/schemas/Origin'}
    PushItem:
      allOf:
        - {$ref: '#/components/schemas/DeliveryFields'}
        - type: object
          required: [queue, payload]
          properties:
            queue: {type: string, description: Made if it is missing.}
            payload: {description: Any JSON. Its bytes are kept.}
            partition: {type: string, description: '`Default` if absent.'}
            transactionId: {type: string, description: The key for deduplication and acks.}
            traceId: {type: string}
    PushResult:
      type: object
      required: [index, message_id, transaction_id, queueName, status]
      properties:
        index: {type: integer}
        message_id: {type: string, format: uuid}
        transaction_id: {type: string}
        queueName: {type: string}
        status: {type: string, enum: [queued, duplicate, buffered, failed]}
        error: {type: string}
    PoppedMessage:
      allOf:
        - {$ref: '#/components/schemas/StoredFields'}
        - type: object
          required: [id, transactionId, data, offset, deliveryAttempt, queue, partition, partitionId, consumerGroup, leaseId, createdAt]
          properties:
            id: {type: string, format: uuid}
            transactionId: {type: string}
            data: {description: The payload.}
            offset: {type: integer}
            deliveryAttempt: {type: integer}
            queue: {type: string}
            partition: {type: string}
            partitionId: {type: string, format: uuid}
            consumerGroup: {type: string}
            leaseId: {type: string}
            createdAt: {type: string, format: date-time}
    PopReply:
      type: object
      required: [success, queue, partition, partitionId, consumerGroup, leaseId, partitionsClaimed, messages]
      properties:
        success: {const: true}
        queue: {type: string, description: Empty for a discovery pop.}
        partition: {type: string, description: The first one claimed.}
        partitionId: {type: string, format: uuid}
        consumerGroup: {type: string}
        leaseId: {type: string, description: Empty with autoAck.}
        partitionsClaimed: {type: integer}
        messages: {type: array, items: {$ref: '#/components/schemas/PoppedMessage'}}
    Ack:
      type: object
      required: [transactionId, partitionId]
      properties:
        transactionId: {type: string}
        partitionId: {type: string, format: uuid}
        consumerGroup: {type: string}
        leaseId: {type: string}
        status: {type: string, description: '`completed` (the default), `retry`, `failed` or `dlq`.'}
        error: {type: string, description: Kept with the dead letter.}
        delayMs: {type: integer, description: How long to wait after `failed` or `retry`.}
    AckResult:
      type: object
      required: [index, transactionId, success, error, leaseReleased, noop, dlq]
      properties:
        index: {type: integer}
        transactionId: {type: string}
        success: {type: boolean, description: 'The ack was accepted, whatever its status.'}
        error: {type: [string, 'null']}
        leaseReleased: {type: boolean}
        noop: {type: boolean, description: It was finished already.}
        dlq: {type: boolean}
        dropped: {const: true}
        held: {const: true}
        warning: {type: string}
    TransactionRequest:
      type: object
      properties:
        operations:
          type: array
          items:
            anyOf:
              - {allOf: [{$ref: '#/components/schemas/Ack'}, {type: object, required: [type], properties: {type: {type: string, enum: [ack]}}}]}
              - type: object
                required: [type, items]
                properties: {type: {type: string, enum: [push]}, items: {type: array, items: {$ref: '#/components/schemas/PushItem'}}}
              - {allOf: [{$ref: '#/components/schemas/PushItem'}, {type: object, required: [type], properties: {type: {type: string, enum: [push]}}}]}
        requiredLeases: {type: array, items: {type: string, format: uuid}}
        kv: {type: array, items: {$ref: '#/components/schemas/KvOperation'}}
        timers: {type: array, items: {$ref: '#/components/schemas/TimerOperation'}}
    TransactionReply:
      description: 'After a rollback, `results` is empty and `reason` says why.'
      type: object
      required: [transactionId, success, results]
      properties:
        transactionId: {type: string, format: uuid}
        success: {type: boolean}
        results:
          type: array
          items:
            anyOf:
              - type: object
                required: [index, success, type, transactionId, error, dlq]
                properties:
                  index: {type: integer}
                  success: {type: boolean}
                  type: {type: string, enum: [ack]}
                  transactionId: {type: string}
                  error: {type: 'null'}
                  dlq: {type: boolean}
                  dropped: {const: true}
                  held: {const: true}
                  warning: {type: string}
              - type: object
                required: [index, success, type, transactionId, messageId, queueName]
                properties:
                  index: {type: integer}
                  success: {type: boolean}
                  type: {type: string, enum: [push]}
                  transactionId: {type: string}
                  messageId: {type: string, format: uuid}
                  queueName: {type: string}
                  duplicate: {const: true}
              - allOf:
                  - {$ref: '#/components/schemas/KvResult'}
                  - type: object
                    required: [index, opIndex, type]
                    properties: {index: {type: integer}, opIndex: {type: integer}, type: {type: string, enum: [kv]}}
              - allOf:
                  - {$ref: '#/components/schemas/TimerResult'}
                  - type: object
                    required: [index, opIndex, type]
                    properties: {index: {type: integer}, opIndex: {type: integer}, type: {type: string, enum: [timer]}}
        reason: {type: string}
        error: {type: string}
        ok: {const: false}
        failedIndex: {type: integer}
        kvReason: {type: string}
        version: {type: integer}
        value: {}
    QueueOptions:
      description: 'A queue''s options, which GET /api/v1/ops/queue-options explains.'
      type: object
      properties:
        leaseTime: {type: integer}
        retryLimit: {type: integer}
        retryDelay: {type: integer}
        priority: {type: integer}
        maxSize: {type: integer}
        ttl: {type: integer}
        dedupWindowSeconds: {type: integer}
        delayedProcessing: {type: integer}
        windowBuffer: {type: integer}
        minPopWaitTime: {type: integer}
        retentionSeconds: {type: integer}
        completedRetentionSeconds: {type: integer}
        maxWaitTimeSeconds: {type: integer}
        retryBackoffMs: {type: integer}
        retryBackoffMaxMs: {type: integer}
        maxDeliveries: {type: integer}
        shovelIntervalSeconds: {type: integer}
        shovelRatePerSecond: {type: integer}
        shovelMaxRedrives: {type: integer}
        deadLetterRetentionSeconds: {type: integer}
        traceRetentionSeconds: {type: integer}
        retryBackoffMultiplier: {type: number}
        deadLetterQueue: {type: boolean}
        dlqAfterMaxRetries: {type: boolean}
        retentionEnabled: {type: boolean}
        encryptionEnabled: {type: boolean}
        deadLetterExpired: {type: boolean}
        dedupByContent: {type: boolean}
        onExhausted: {type: string, enum: [deadLetter, hold]}
    Pagination: {type: object, required: [limit, offset], properties: {limit: {type: [integer, 'null']}, offset: {type: integer}}}
    OffsetPage:
      description: A page by offset. One that reaches 8 MiB is truncated.
      type: object
      required: [total, pagination, truncated]
      properties: {total: {type: integer}, pagination: {$ref: '#/components/schemas/Pagination'}, truncated: {type: boolean}, note: {type: string}}
    PendingCounters:
      type: object
      required: [total, pending, processing, waiting, queueModePending]
      properties:
        total: {type: integer}
        pending: {type: integer, description: The lag of the slowest group.}
        processing: {type: integer}
        waiting: {type: integer}
        queueModePending: {type: integer}
    Counters:
      allOf:
        - {$ref: '#/components/schemas/PendingCounters'}
        - type: object
          required: [completed, failed, deadLetter]
          properties: {completed: {type: integer}, failed: {type: [integer, 'null']}, deadLetter: {type: integer}}
    SegmentCounters: {type: object, required: [segments, messages], properties: {segments: {type: integer}, messages: {type: integer}}}
    LabelCounters:
      type: object
      required: [name, queues, partitions, queueCount, namespaceCount, taskCount, messages]
      properties:
        name: {type: string}
        namespace: {type: string}
        task: {type: string}
        queues: {type: integer}
        partitions: {type: integer}
        queueCount: {type: integer}
        namespaceCount: {type: integer}
        taskCount: {type: integer}
        messages: {$ref: '#/components/schemas/PendingCounters'}
    Spread:
      type: object
      required: [avg, median, min, max]
      properties: {avg: {type: number}, median: {type: number}, min: {type: number}, max: {type: number}}
    QueueIdentity:
      type: object
      required: [id, name, namespace, task, createdAt, paused, partitionCount, retainedBytes, segments]
      properties:
        id: {type: string, format: uuid}
        name: {type: string}
        namespace: {type: string}
        task: {type: string}
        createdAt: {type: string, format: date-time}
        paused: {type: boolean}
        partitionCount: {type: integer}
        retainedBytes: {type: integer}
        segments: {$ref: '#/components/schemas/SegmentCounters'}
    Overview:
      type: object
      required: [queues, partitions, namespaces, tasks, messages, lag, throughput, timestamp, statsAge]
      properties:
        queues: {type: integer}
        partitions: {type: integer}
        namespaces: {type: integer}
        tasks: {type: integer}
        messages: {$ref: '#/components/schemas/Counters'}
        lag: {type: object, required: [time, offset], properties: {time: {$ref: '#/components/schemas/Spread'}, offset: {$ref: '#/components/schemas/Spread'}}}
        throughput:
          type: object
          required: [ingestedPerSecond, processedPerSecond]
          properties: {ingestedPerSecond: {type: number}, processedPerSecond: {type: number}}
        timestamp: {type: string, format: date-time}
        statsAge: {type: number}
    GroupFilter:
      description: Every condition must hold.
      type: object
      properties:
        headers:
          type: [object, 'null']
          additionalProperties:
            anyOf: [{type: string}, {type: object, properties: {equals: {type: string}, prefix: {type: string}, oneOf: {type: array, items: {type: string}}}}]
        partition: {type: [string, 'null'], description: 'A pattern, in which * is any text and ? one character.'}
    SeekRequest:
      type: object
      properties: {toEnd: {type: boolean}, timestamp: {type: string, description: The first message written at or after this becomes the next.}}
    SeekReply:
      type: object
      required: [success, consumerGroup, queueName]
      properties:
        success: {type: boolean}
        consumerGroup: {type: string}
        queueName: {type: string}
        partitionName: {type: string}
        updated: {type: boolean}
        partitionsUpdated: {type: integer}
        seekToEnd: {type: boolean}
        targetTimestamp: {type: [string, 'null'], format: date-time}
        warning: {type: string}
        error: {type: string}
    GroupDeleted:
      type: object
      required: [success, consumerGroup, deletedPartitions, metadataDeleted]
      properties:
        success: {const: true}
        consumerGroup: {type: string}
        queueName: {type: string}
        deletedPartitions: {type: integer}
        metadataDeleted: {type: boolean}
    Paused:
      type: object
      required: [success, queue, paused]
      properties: {success: {const: true}, queue: {type: string}, consumerGroup: {type: string}, partition: {type: string}, paused: {type: boolean}}
    StalledPartition:
      type: object
      required: [partition, partitionId, offset, failures, attempts, notBefore, error]
      properties:
        partition: {type: string}
        partitionId: {type: string, format: uuid}
        offset: {type: integer}
        failures: {type: integer}
        attempts: {type: integer}
        notBefore: {type: [string, 'null'], format: date-time}
        error: {type: [string, 'null']}
    GroupSettings:
      description: The settings and the state of a group. Each list stops at 100 entries.
      type: object
      required: [success, consumerGroup, queue, subscribed, paused, queuePaused, resumeAt, resumeAtDepth, maxLeases, filter, expired, liveLeases, heldCount,
        backingOffCount, pausedPartitionCount, pausedPartitions, leases, held, backingOff]
      properties:
        success: {const: true}
        consumerGroup: {type: string}
        queue: {type: string}
        subscribed: {type: boolean}
        paused: {type: boolean}
        queuePaused: {type: boolean}
        resumeAt: {type: [string, 'null'], format: date-time}
        resumeAtDepth: {type: [integer, 'null']}
        maxLeases: {type: [integer, 'null']}
        filter: {anyOf: [{$ref: '#/components/schemas/GroupFilter'}, {type: 'null'}]}
        expired: {type: integer}
        liveLeases: {type: integer}
        heldCount: {type: integer}
        backingOffCount: {type: integer}
        pausedPartitionCount: {type: integer}
        pausedPartitions: {type: array, items: {type: string}}
        leases:
          type: array
          items:
            type: object
            required: [leaseId, partitions, worker, expiresAt]
            properties:
              leaseId: {type: string, format: uuid}
              partitions: {type: integer}
              worker: {type: [string, 'null']}
              expiresAt: {type: string, format: date-time}
        held: {type: array, items: {$ref: '#/components/schemas/StalledPartition'}}
        backingOff: {type: array, items: {$ref: '#/components/schemas/StalledPartition'}}
    MessageStatus: {type: string, enum: [pending, processing, completed, dead_letter]}
    ReadingMode:
      type: object
      required: [hasQueueMode, busGroupsCount, type]
      properties: {hasQueueMode: {type: boolean}, busGroupsCount: {type: integer}, type: {type: string, enum: [none, queue, bus, hybrid]}}
    StoredMessage:
      allOf:
        - {$ref: '#/components/schemas/StoredFields'}
        - type: object
          required: [id, transactionId, data, payload, partitionId, queue, queuePath, partition, namespace, task, offset, status, isEncrypted, createdAt,
            retryCount, leaseExpiresAt]
          properties:
            id: {type: string, format: uuid}
            transactionId: {type: string}
            data: {}
            payload: {}
            partitionId: {type: string, format: uuid}
            queue: {type: string}
            queuePath: {type: string}
            partition: {type: string}
            namespace: {type: string}
            task: {type: string}
            offset: {type: integer}
            status: {$ref: '#/components/schemas/MessageStatus'}
            isEncrypted: {type: boolean}
            createdAt: {type: string, format: date-time}
            retryCount: {type: integer}
            leaseExpiresAt: {type: [string, 'null'], format: date-time}
    AddressOutcome:
      type: object
      required: [success, partitionId, transactionId]
      properties:
        success: {type: boolean}
        partitionId: {type: string, format: uuid}
        transactionId: {type: string}
        message: {type: string}
        error: {type: string}
    TraceList:
      allOf:
        - {$ref: '#/components/schemas/OffsetPage'}
        - type: object
          required: [traces]
          properties:
            traces:
              type: array
              items:
                type: object
                required: [id, transaction_id, transactionId, event_type, eventType, consumer_group, worker_id, data, created_at, createdAt, trace_names,
                  traceName, partition_id, queue_name, partition_name, partition, message_payload]
                properties:
                  id: {type: string, format: uuid}
                  transaction_id: {type: string}
                  transactionId: {type: string}
                  event_type: {type: string}
                  eventType: {type: string}
                  consumer_group: {type: string}
                  worker_id: {type: string}
                  data: {}
                  created_at: {type: string, format: date-time}
                  createdAt: {type: string, format: date-time}
                  trace_names: {type: array, items: {type: string}}
                  traceName: {type: [string, 'null']}
                  partition_id: {type: string, format: uuid}
                  queue_name: {type: [string, 'null']}
                  partition_name: {type: [string, 'null']}
                  partition: {type: [string, 'null']}
                  message_payload: {type: 'null'}
    StateError:
      description: A refusal by key/value or timers. Here `error` is a code.
      type: object
      required: [error, detail]
      properties: {error: {type: string}, reason: {type: string}, detail: {type: string}}
    TimerOperation:
      description: 'To schedule, delayMs, txn and payload are required.'
      type: object
      required: [op, queue, timerKey]
      properties:
        op: {type: string, enum: [schedule, reschedule, cancel]}
        queue: {type: string}
        timerKey: {type: string}
        delayMs: {type: number}
        txn: {type: string, description: The transaction id of the message.}
        payload: {type: string, description: Base64 of JSON text.}
        partition: {type: string}
        payloadZstd: {type: boolean}
        encrypted: {type: boolean}
    TimerResult:
      type: object
      required: [ok, status, queue, timerKey, txn]
      properties:
        ok: {type: boolean}
        status: {type: string, enum: [scheduled, rescheduled, cancelled, absent]}
        queue: {type: string}
        timerKey: {type: string}
        txn: {type: [string, 'null']}
        messageId: {type: string, format: uuid}
        deliverAt: {type: string, format: date-time}
    TimerRecord:
      type: object
      required: [queue, timerKey, partition, txn, deliverAt, messageId, payloadZstd, encrypted, claimed, producerSub, lastError, attempts, createdAt, updatedAt]
      properties:
        queue: {type: string}
        timerKey: {type: string}
        partition: {type: string}
        txn: {type: string}
        deliverAt: {type: string, format: date-time}
        messageId: {type: string, format: uuid}
        payloadZstd: {type: boolean}
        encrypted: {type: boolean}
        claimed: {type: boolean}
        producerSub: {type: [string, 'null']}
        lastError: {type: [string, 'null']}
        attempts: {type: integer}
        createdAt: {type: string, format: date-time}
        updatedAt: {type: string, format: date-time}
    KvWrite:
      description: A write that can create an entry needs ttlSeconds or forever.
      type: object
      properties:
        value: {}
        ttlSeconds: {type: integer}
        forever: {type: boolean}
        expect: {type: integer, description: The version that the key must have; 0 for absent.}
        required: {type: boolean, description: 'If it is refused, nothing is written.'}
    KvOperation:
      allOf:
        - {$ref: '#/components/schemas/KvWrite'}
        - type: object
          required: [op, ns]
          properties:
            op: {type: string, enum: [get, getMany, getPrefix, put, putIfAbsent, delete, incr]}
            ns: {type: string}
            key: {type: string}
            keys: {type: array, items: {type: string}}
            prefix: {type: string}
            after: {type: string}
            limit: {type: integer}
            keysOnly: {type: boolean}
            delta: {type: number}
            min: {type: number}
            max: {type: number}
    KvRecord:
      type: object
      required: [key, version, expiresAt, updatedAt]
      properties:
        key: {type: string}
        value: {}
        version: {type: integer}
        expiresAt: {type: [string, 'null'], format: date-time}
        updatedAt: {type: string, format: date-time}
    KvResult:
      description: 'A miss or a refused write is no error: read `found` or `applied`.'
      type: object
      required: [op]
      properties:
        op: {type: string}
        index: {type: integer}
        found: {type: boolean}
        applied: {type: boolean}
        key: {type: string}
        value: {}
        version: {type: integer}
        expiresAt: {type: [string, 'null'], format: date-time}
        updatedAt: {type: string, format: date-time}
        reason: {type: string, enum: [exists, absent, version, limit, type]}
        rows: {type: array, items: {$ref: '#/components/schemas/KvRecord'}}
        missing: {type: array, items: {type: string}}
        truncated: {type: boolean}
        nextAfter: {type: [string, 'null']}
    KvPrecondition:
      description: 'A required write was refused, so nothing was written.'
      type: object
      required: [ok, reason, failedIndex, kvReason, version, value]
      properties:
        ok: {const: false}
        reason: {type: string, enum: [kv_precondition]}
        failedIndex: {type: integer}
        kvReason: {type: string}
        version: {type: integer}
        value: {}
    StateSwitches:
      type: object
      required: [kvEnabled, timersScheduleEnabled, timersFireEnabled, quotaTenants, quotaAgeMs, quotaHot]
      properties:
        kvEnabled: {type: boolean}
        timersScheduleEnabled: {type: boolean}
        timersFireEnabled: {type: boolean}
        quotaTenants: {type: integer}
        quotaAgeMs: {type: integer}
        quotaHot: {type: boolean}
    StreamStateReply:
      type: object
      required: [success, rows]
      properties:
        success: {type: boolean}
        rows:
          type: array
          items: {type: object, required: [key, value, updated_at], properties: {key: {type: string}, value: {}, updated_at: {type: string, format: date-time}}}
        error: {type: string}
    CycleReply:
      type: object
      required: [success, query_id, partition_id, queueName, state_ops_applied, push_results, ack_result]
      properties:
        success: {type: boolean}
        query_id: {type: string}
        partition_id: {type: string}
        queueName: {type: string}
        state_ops_applied: {type: integer}
        push_results:
          type: array
          items:
            type: object
            required: [queue, partition, status]
            properties: {queue: {type: string}, partition: {type: string}, status: {type: string, enum: [queued, duplicate]}, baseOffset: {type: integer}}
        ack_result:
          type: [object, 'null']
          required: [success, count, lease_released, dlq]
          properties: {success: {type: boolean}, count: {type: integer}, lease_released: {type: boolean}, dlq: {type: boolean}}
        error: {type: string}
    Health:
      type: object
      required: [status, engine, version, database]
      properties:
        status: {type: string, enum: [healthy, unhealthy]}
        engine: {type: string}
        version: {type: string}
        database: {type: string, enum: [connected, disconnected]}
    BrokerStatus:
      type: object
      required: [status, engine, version, broker, waitingPops]
      properties: {status: {type: string}, engine: {type: string}, version: {type: string}, broker: {type: string}, waitingPops: {type: integer}}
    Period:
      type: object
      required: [timeRange, bucketMinutes]
      properties:
        timeRange: {type: object, required: [from, to], properties: {from: {type: string, format: date-time}, to: {type: string, format: date-time}}}
        bucketMinutes: {type: integer}
    StatusCounters:
      type: object
      required: [name, totalConsumed, pending, processing, completed, failed, dlq, lagSeconds]
      properties:
        name: {type: string}
        totalConsumed: {type: integer}
        pending: {type: integer}
        processing: {type: integer}
        completed: {type: integer}
        failed: {type: integer}
        dlq: {type: integer}
        lagSeconds: {type: integer}
    QueueStatus:
      allOf:
        - {$ref: '#/components/schemas/StatusCounters'}
        - type: object
          required: [id, namespace, task, createdAt, partitions, messages]
          properties:
            id: {type: string, format: uuid}
            namespace: {type: string}
            task: {type: string}
            createdAt: {type: string, format: date-time}
            partitions: {type: integer}
            messages: {$ref: '#/components/schemas/Counters'}
    BrokerPresence:
      type: object
      required: [hostname, workerId, version, alive, lastSeen, memoryBytes]
      properties:
        hostname: {type: string}
        workerId: {type: string, format: uuid}
        version: {type: [string, 'null']}
        alive: {type: boolean}
        lastSeen: {type: string, format: date-time}
        memoryBytes: {type: [integer, 'null']}
    DeliveryWait:
      description: 'Messages delivered, and their time from push to delivery.'
      type: object
      required: [queueName, popCount, avgLagMs, maxLagMs]
      properties: {queueName: {type: string}, popCount: {type: integer}, avgLagMs: {type: [number, 'null']}, maxLagMs: {type: [number, 'null']}}
    Removals:
      type: object
      required: [retentionMsgs, completedRetentionMsgs, evictionMsgs, totalMsgs, eventCount]
      properties:
        retentionMsgs: {type: integer}
        completedRetentionMsgs: {type: integer}
        evictionMsgs: {type: integer}
        totalMsgs: {type: integer}
        eventCount: {type: integer}
    BrokerTraffic:
      type: object
      required: [pushRequests, pushMessages, popRequests, popMessages, ackRequests, ackSuccess, ackFailed, dlqMessages, transactions, dbErrors, avgLagMs,
        avgEventLoopLagMs]
      properties:
        pushRequests: {type: integer}
        pushMessages: {type: integer}
        popRequests: {type: integer}
        popMessages: {type: integer}
        ackRequests: {type: integer}
        ackSuccess: {type: integer}
        ackFailed: {type: integer}
        dlqMessages: {type: integer}
        transactions: {type: integer}
        dbErrors: {type: integer}
        avgLagMs: {type: [number, 'null']}
        avgEventLoopLagMs: {type: [number, 'null']}
    Gauge:
      type: object
      required: [avg, min, max, last]
      properties: {avg: {type: [number, 'null']}, min: {type: [number, 'null']}, max: {type: [number, 'null']}, last: {type: [number, 'null']}}
    PushMaintenance:
      type: object
      required: [maintenanceMode, bufferedMessages, bufferHealthy]
      properties: {maintenanceMode: {type: boolean}, bufferedMessages: {type: integer}, bufferHealthy: {type: boolean}}
    PopMaintenance: {type: object, required: [popMaintenanceMode, message], properties: {popMaintenanceMode: {type: boolean}, message: {type: string}}}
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
          properties: {scanned: {type: integer}, of: {type: [integer, 'null']}, complete: {type: boolean}, by: {type: string, enum: [time, partition]}}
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
      required: [state, messages, bytes, capBytes, unreplayable, since, folder, error]
      properties:
        state: {type: string, enum: [empty, spooling, draining, full]}
        messages: {type: integer}
        bytes: {type: integer}
        capBytes: {type: integer}
        unreplayable: {type: integer}
        since: {type: [string, 'null'], format: date-time}
        folder: {type: string}
        error: {type: [string, 'null']}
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
      required: [queue, namespace, task, partitions, groups, messages, bytes, lag, lagSeconds, leases, deadLetters, timers, paused, rates, bytesPerDay, verdict,
        asOf]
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
        leases: {type: [integer, 'null']}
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
          required: [options, retention, shovel, createdAt]
          properties:
            options: {type: object, additionalProperties: true, description: By the names of queue-options.}
            retention: {type: string, description: In words.}
            shovel:
              type: [object, 'null']
              required: [intervalSeconds, ratePerSecond, maxRedrives, running, nextRunAt]
              properties:
                intervalSeconds: {type: integer}
                ratePerSecond: {type: integer}
                maxRedrives: {type: integer}
                running: {type: boolean}
                nextRunAt: {type: [string, 'null'], format: date-time}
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
      required: [queue, group, lag, lagIsUpperBound, lagSeconds, partitions, laggingPartitions, retentionInSeconds, deletedUnread, trend, drainSeconds, rates,
        workers, leases, deadLetters, paused, states, verdict, asOf]
      properties:
        queue: {type: string}
        group: {type: string}
        lag: {type: [integer, 'null']}
        lagIsUpperBound: {type: boolean, description: A filter may pass over some of it.}
        lagSeconds: {type: [number, 'null']}
        partitions: {type: [integer, 'null']}
        laggingPartitions: {type: [integer, 'null']}
        retentionInSeconds: {type: [number, 'null'], description: Until retention deletes a message that the group has not read.}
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
              required: [maxLeases, filter, resumeAt, resumeAtDepth, subscriptionMode, subscriptionFrom, subscribedAt, replayUntil, queuePaused]
              properties:
                maxLeases: {type: [integer, 'null']}
                filter: {anyOf: [{$ref: '#/components/schemas/GroupFilter'}, {type: 'null'}]}
                resumeAt: {type: [string, 'null'], format: date-time}
                resumeAtDepth: {type: [integer, 'null']}
                subscriptionMode: {type: [string, 'null']}
                subscriptionFrom: {type: [string, 'null'], format: date-time}
                subscribedAt: {type: [string, 'null'], format: date-time}
                replayUntil: {type: [string, 'null'], format: date-time}
                queuePaused: {type: boolean}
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
        toOffset: {type: integer, description: Inclusive.}
        messages: {type: integer}
        deliveries: {type: integer}
        startedAt: {type: [string, 'null'], format: date-time}
        expiresAt: {type: string, format: date-time}
    Cursor:
      description: Where a group stands in a partition.
      type: object
      required: [group, offset, lag, lagSeconds, why, deliveries, failures, lastError, notBefore, held, paused, lease]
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
        paused: {type: boolean}
        lease: {anyOf: [{$ref: '#/components/schemas/Lease'}, {type: 'null'}]}
    PartitionRow:
      type: object
      required: [queue, partition, messages, bytes, lag, lastPushAt, paused, strip]
      properties:
        queue: {type: string}
        partition: {type: string}
        messages: {type: integer}
        bytes: {type: [integer, 'null']}
        lag: {type: [integer, 'null']}
        lastPushAt: {type: [string, 'null'], format: date-time}
        paused: {type: boolean}
        strip: {$ref: '#/components/schemas/Strip'}
    GroupPartition:
      description: A partition as one group sees it.
      type: object
      required: [partition, lag, lagSeconds, why, strip, worker, lastError, leaseId]
      properties:
        partition: {type: string}
        lag: {type: integer}
        lagSeconds: {type: [number, 'null']}
        why: {$ref: '#/components/schemas/Why'}
        strip: {$ref: '#/components/schemas/Strip'}
        worker: {type: [string, 'null']}
        lastError: {type: [string, 'null']}
        leaseId: {type: [string, 'null'], format: uuid}
    PartitionDetail:
      type: object
      required: [queue, partition, messages, bytes, paused, lastPushAt, strip, cursors, deadLetters, timers, elsewhere, asOf]
      properties:
        queue: {type: string}
        partition: {type: string}
        messages: {type: integer}
        bytes: {type: [integer, 'null']}
        paused: {type: boolean}
        lastPushAt: {type: [string, 'null'], format: date-time}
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
      properties:
        reason:
          type: string
          enum: [ready, empty, caughtUp, newGroup, startedLate, filtered, leased, limited, backingOff, held, delayed, queuePaused, groupPaused, partitionPaused,
            maintenance, noQueue, noPartition, unknown]
        text: {type: string}
        fix: {anyOf: [{$ref: '#/components/schemas/Fix'}, {type: 'null'}]}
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
      required: [version, apiVersion, authentication, subject, role, canWrite, whyNot, expiresAt, queues, seesCell, demo]
      properties:
        version: {type: string}
        apiVersion: {type: integer}
        authentication: {type: boolean}
        subject: {type: [string, 'null']}
        role: {type: [string, 'null']}
        canWrite: {type: boolean}
        whyNot: {type: [string, 'null']}
        expiresAt: {type: [string, 'null'], format: date-time}
        queues: {type: [array, 'null'], items: {type: string}, description: The patterns that the token is limited to.}
        seesCell: {type: boolean, description: 'False for a tenant, which is shown nothing of brokers, database, spool and switches.'}
        demo: {$ref: '#/components/schemas/DemoState'}
    SearchHit:
      type: object
      required: [kind, title, detail, place]
      properties:
        kind: {type: string, enum: [queue, group, partition, message, deadLetter]}
        title: {type: string}
        detail: {type: [string, 'null']}
        place: {$ref: '#/components/schemas/Place'}
        queue: {type: string}
        group: {type: string}
        partition: {type: string}
        id: {type: string}
        offset: {type: integer}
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
      allOf:
        - {$ref: '#/components/schemas/DeliveryFields'}
        - type: object
          properties:
            expiresAt: {type: string, format: date-time}
            traceId: {type: string}
            producerSub: {type: string}
            redrives: {type: integer}
            origin: {$ref: '#/components/schemas/Origin'}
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
                required: [group, state, deadLetterId]
                properties:
                  group: {type: string}
                  state: {type: string, enum: [consumed, leased, waiting, deadLettered, passed]}
                  deadLetterId: {type: [string, 'null'], format: uuid}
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
      required: [id, queue, key, partition, messageId, transactionId, attempts, lastError, deliverAt, createdAt, preview, payloadBytes]
      properties:
        id: {type: string}
        queue: {type: string}
        key: {type: [string, 'null'], description: Null for a delayed push.}
        partition: {type: string}
        messageId: {type: string, format: uuid}
        transactionId: {type: string}
        attempts: {type: integer, description: Firings that were refused.}
        lastError: {type: [string, 'null']}
        deliverAt: {type: string, format: date-time}
        createdAt: {type: string, format: date-time}
        preview: {type: string, description: About the first 200 characters.}
        payloadBytes: {type: integer}
    Timer:
      allOf: [{$ref: '#/components/schemas/TimerRow'},
        {type: object, required: [payload, envelope], properties: {payload: {type: string}, envelope: {$ref: '#/components/schemas/Envelope'}}}]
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
        damaged: {const: true, description: Its stored copy cannot be read.}
        unreadable: {type: string, description: 'Which encryption key its stored copy needs, if the broker lacks it.'}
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
        id: {type: string}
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
      required: [importId, format, reading, messages, errors, errorCount]
      properties:
        importId: {type: string, format: uuid}
        format: {type: string}
        reading: {type: string, description: How the file was understood.}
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
        {type: object, required: [items], properties: {items: {type: array, items: {$ref: '#/components/schemas/DeadLetterRow'}},
          notice: {type: [string, 'null'], description: What `q` could not search because it is encrypted.},
          scan: {description: Only with `q`., type: object, required: [scanned, of, complete],
            properties: {scanned: {type: integer}, of: {type: integer}, complete: {type: boolean}}}}}]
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
