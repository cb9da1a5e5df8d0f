-- The columns and tables of format 2 that format 1 lacks, so that one migration reads both.
ALTER TABLE rulings ADD made INTEGER;
ALTER TABLE history ADD made INTEGER;
ALTER TABLE history ADD name TEXT;
ALTER TABLE entities ADD known TEXT;
ALTER TABLE entities ADD latin TEXT;
CREATE TABLE corrections (number, epoch, made, id, before, after);
CREATE TABLE alerts (number, epoch, watch, document, event);
CREATE TABLE tombstones (time);
