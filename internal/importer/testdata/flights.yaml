# A manifest, in YAML to be read by people. Each test adds its own metrics.
metadata: {adapter_type: postgres}
nodes:
  model.air.flights:
    {unique_id: model.air.flights, resource_type: model, name: flights, schema: dev, description: One for each take-off.,
     columns: {fare: {description: In euros.}, seats: {description: ""}}}
  model.air.planes: {unique_id: model.air.planes, resource_type: model, name: planes, alias: Plane Fleet, schema: dev}
  model.air.legs: {unique_id: model.air.legs, resource_type: model, name: legs, schema: dev, config: {materialized: ephemeral}}
  model.air.crews:
    unique_id: model.air.crews
    resource_type: model
    name: crews
    schema: dev
    primary_key: [badge, email]
    columns: {plane_id: {constraints: [{type: foreign_key, to: "ref('planes')", to_columns: [id]}]}}
  test.air.1: {resource_type: test, attached_node: model.air.crews, test_metadata: {name: unique, kwargs: {column_name: email}}}
  test.air.2: {resource_type: test, attached_node: model.air.crews, test_metadata: {name: unique, kwargs: {column_name: badge}}}
  test.air.3: {resource_type: test, attached_node: model.air.crews, test_metadata: {name: not_null, kwargs: {column_name: badge}}}
  test.air.4:
    {name: unique_when_active, resource_type: test, attached_node: model.air.crews, config: {where: active},
     test_metadata: {name: unique, kwargs: {column_name: name}}}
  test.air.5:
    resource_type: test
    depends_on: {nodes: [model.air.crews, source.air.raw.shifts]}
    test_metadata: {name: relationships, kwargs: {column_name: crew_name, to: "ref('crews')", field: name}}
sources:
  source.air.raw.shifts: {unique_id: source.air.raw.shifts, resource_type: source, name: shifts, identifier: shift_log, schema: raw}
saved_queries: {saved_query.air.daily: {name: daily}}
disabled: {metric.air.old_fares: [{}]}
semantic_models:
  - name: flights
    node_relation: {schema_name: dev, alias: flights}
    defaults: {agg_time_dimension: left_at}
    entities:
      - {name: flight, type: primary, expr: id}
      - {name: plane, type: foreign, expr: plane_id}
      - {name: origin, type: foreign, expr: origin_code}
      - {name: destination, type: foreign, expr: destination_code}
      - {name: pilot, type: foreign, expr: pilot_id}
    dimensions:
      - {name: left_at, type: time, type_params: {time_granularity: day}}
      - {name: booked_in, type: time, type_params: {time_granularity: month}}
      - {name: is_full, type: categorical, expr: "seats = sold -- no standing room", label: Sold out}
      - {name: kind, type: categorical}
    measures:
      - {name: fare, agg: sum}
      - {name: one, agg: sum, expr: 1}
      - {name: fuel, agg: sum, non_additive_dimension: {name: left_at, window_choice: max, window_groupings: [plane]}}
      - {name: booked_fuel, agg: sum, non_additive_dimension: {name: booked_in, window_choice: max}}
  - name: planes
    node_relation: {schema_name: dev, alias: Plane Fleet}
    entities: [{name: plane, type: primary, expr: id}, {name: maker, type: foreign, expr: lower(maker)}]
    dimensions:
      - {name: kind, type: categorical}
      - {name: age, type: categorical, expr: "case when extract(year from built) < 2000 then 'old' else 'new' end"}
  - name: makers
    node_relation: {schema_name: dev, alias: makers}
    entities: [{name: maker, type: primary, expr: code}]
    dimensions: [{name: country, type: categorical}]
  - name: origins
    node_relation: {schema_name: dev, alias: airports}
    entities: [{name: origin, type: primary, expr: code}]
    dimensions: [{name: city, type: categorical}]
  - name: destinations
    node_relation: {schema_name: dev, alias: airports}
    entities: [{name: destination, type: primary, expr: code}]
    dimensions: [{name: city, type: categorical}]
  - name: pilots
    node_relation: {schema_name: dev, alias: pilot_history}
    entities: [{name: pilot, type: natural}]
    dimensions: [{name: rank, type: categorical}, {name: since, type: time, type_params: {validity_params: {is_start: true}}}]
metrics:
  - {name: fares, label: Takings, type: simple, type_params: {measure: {name: fare}}}
  - {name: flights, label: Flights, type: simple, type_params: {measure: {name: one}}}
  - {name: fuel, type: simple, type_params: {measure: {name: fuel}}}
