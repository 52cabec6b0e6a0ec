ALTER TABLE "Execution" ADD COLUMN "outputIndexed" BOOLEAN NOT NULL DEFAULT false;

CREATE TABLE "Output" (
    "executionSeq" INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    "text" TEXT NOT NULL,
    CONSTRAINT "Output_executionSeq_fkey" FOREIGN KEY ("executionSeq") REFERENCES "Execution" ("seq") ON DELETE CASCADE ON UPDATE CASCADE
);

-- Which outputs hold each run of three characters, as SourceTrigrams has it for code.
CREATE VIRTUAL TABLE "OutputTrigrams" USING fts5(
    "text", content = 'Output', content_rowid = 'executionSeq', tokenize = 'trigram', detail = none, columnsize = 0
);

CREATE TRIGGER "Output_inserted" AFTER INSERT ON "Output" BEGIN
    INSERT INTO "OutputTrigrams" ("rowid", "text") VALUES (new."executionSeq", new."text");
END;

CREATE TRIGGER "Output_deleted" AFTER DELETE ON "Output" BEGIN
    INSERT INTO "OutputTrigrams" ("OutputTrigrams", "rowid", "text") VALUES ('delete', old."executionSeq", old."text");
END;
