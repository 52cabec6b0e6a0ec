-- Which sources hold each run of three characters. It keeps no positions and no second copy of the text.
CREATE VIRTUAL TABLE "SourceTrigrams" USING fts5(
    "text", content = 'Source', content_rowid = 'id', tokenize = 'trigram', detail = none, columnsize = 0
);

CREATE TRIGGER "Source_inserted" AFTER INSERT ON "Source" BEGIN
    INSERT INTO "SourceTrigrams" ("rowid", "text") VALUES (new."id", new."text");
END;

CREATE TRIGGER "Source_deleted" AFTER DELETE ON "Source" BEGIN
    INSERT INTO "SourceTrigrams" ("SourceTrigrams", "rowid", "text") VALUES ('delete', old."id", old."text");
END;
