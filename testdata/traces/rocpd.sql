-- The run of rocprofv3/, in those parts of rocpd's schema 3 that are read.
CREATE TABLE rocpd_info_node (guid, hostname);
INSERT INTO rocpd_info_node VALUES ('g1', 'node1');
CREATE TABLE rocpd_info_process (guid, pid, environment);
INSERT INTO rocpd_info_process VALUES ('g1', 4242, '{"TOKEN": "hush"}');
CREATE TABLE rocpd_info_agent (guid, extdata);
INSERT INTO rocpd_info_agent VALUES
  ('g1', '{"type": 1, "node_id": 0, "logical_node_id": 0, "location_id": 0, "domain": 0}'),
  ('g1', '{"type": 2, "node_id": 2, "logical_node_id": 2, "location_id": 29952, "domain": 0}'),
  ('g1', '{"type": 2, "node_id": 3, "logical_node_id": 3, "location_id": 1280, "domain": 0}'),
  ('g1', '{"type": 2, "node_id": 4, "logical_node_id": 4, "location_id": 25856, "domain": 0}');
CREATE TABLE rocpd_info_kernel_symbol (id, display_name);
INSERT INTO rocpd_info_kernel_symbol VALUES (7, 'gemm<256, 128>(float*, int)'), (8, 'softmax');
CREATE TABLE rocpd_kernel_dispatch (guid, agent_id, queue_id, kernel_id, start, "end");
INSERT INTO rocpd_kernel_dispatch VALUES
  ('g1', 2, 1, 7, 5000000001000, 5000000002000),
  ('g1', 2, 1, 7, 5000000006000, 5000000009000),
  ('g1', 2, 2, 8, 5000000001500, 5000000003500),
  ('g1', 3, 3, 7, 5000000001000, 5000000003000);
CREATE VIEW kernels AS
  SELECT K.guid, S.display_name AS name, 4242 AS pid, K.agent_id AS agent_abs_index,
    K.agent_id AS agent_log_index, K.queue_id, K.start, K."end",
    CASE K.rowid WHEN 2 THEN 3 WHEN 3 THEN 2 ELSE K.rowid END AS dispatch_id
  FROM rocpd_kernel_dispatch K CROSS JOIN rocpd_info_kernel_symbol S ON S.id = K.kernel_id;
CREATE TABLE regions (guid, category, name, pid, start, "end", extdata);
INSERT INTO regions VALUES
  ('g1', 'HIP_RUNTIME_API_EXT', 'hipMalloc', 4242, 5000000000600, 5000000000700, '{}'),
  ('g1', 'MARKER_CORE_RANGE_API', 'roctxThreadRangeA', 4242, 5000000000500, 5000000009500,
   '{"message": "decode"}');
ALTER TABLE regions ADD COLUMN tid DEFAULT 4242;
