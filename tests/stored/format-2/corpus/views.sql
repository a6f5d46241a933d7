CREATE TABLE orders (ts timestamp, shop text, amount double precision);
CREATE VIEW large AS SELECT * FROM orders WHERE amount > 100;
SELECT shop, sum(amount) FROM large WHERE ts > now() - interval '1 hour' GROUP BY shop;
