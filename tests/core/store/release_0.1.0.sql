-- A small lab as Warproom 0.1.0 held it, with rows in every table. student3's password is 'a long password'.
-- Its figures are samples, not measurements.
PRAGMA application_id = 1466004080;
PRAGMA user_version = 12;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;
INSERT INTO settings VALUES('lab','real');
INSERT INTO settings VALUES('slurm_tag','c8cef965');
INSERT INTO settings VALUES('address','https://127.0.0.1:33793 (fingerprint d21867e3c8fe9d2e080cb91cf82ef103963001f2aad59700995e932c7d86bcba)');
INSERT INTO settings VALUES('directory','{"url":"ldaps://ldap.example.edu","base":"dc=example,dc=edu","filter":null,"search_as":null,"password":null,"authorities":null}');
INSERT INTO settings VALUES('last_backup','1798230755.000000');
CREATE TABLE people (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    login TEXT NOT NULL UNIQUE COLLATE NOCASE,
    name TEXT NOT NULL,
    role TEXT NOT NULL
, email TEXT COLLATE NOCASE, student_id TEXT COLLATE NOCASE, password TEXT, removed INTEGER NOT NULL DEFAULT 0) STRICT;
INSERT INTO people VALUES(1,'admin1','admin1','admin',NULL,NULL,NULL,0);
INSERT INTO people VALUES(2,'teacher1','teacher1','instructor',NULL,NULL,NULL,0);
INSERT INTO people VALUES(3,'student1','Student 1','student','student1@example.edu',NULL,NULL,0);
INSERT INTO people VALUES(4,'student2','Student 2','student','student2@example.edu',NULL,NULL,0);
INSERT INTO people VALUES(5,'(marking)','','student',NULL,NULL,NULL,1);
INSERT INTO people VALUES(6,'student3','Student 3','student','student3@example.edu',NULL,'$argon2id$v=19$m=65536,t=2,p=1$BVUM3C0/3Q883WOU2mIahA$3T9L6kq4vItq037frzrsmIaz+FCP0EyYEhqtDNIU+Mg',0);
INSERT INTO people VALUES(7,'student4','Student 4','student','student4@example.edu',NULL,NULL,0);
CREATE TABLE machines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL COLLATE NOCASE,
    kind TEXT NOT NULL,
    address TEXT NOT NULL DEFAULT '',
    online INTEGER NOT NULL DEFAULT 0,
    last_seen REAL,
    seated TEXT,
    port INTEGER,
    key TEXT NOT NULL, removed INTEGER NOT NULL DEFAULT 0, offline_reason TEXT, family INTEGER REFERENCES machines, hardware TEXT, borrower TEXT,
    UNIQUE (kind, name)
) STRICT;
INSERT INTO machines VALUES(1,'north','server','127.0.0.1',0,1798230761.2291202544,NULL,45935,'0000000000000000000000000000000000000000000000000000000000000001',0,'It was shut down, or its node was stopped, at 20:32 on 25 Dec.',1,'{"name":"north","board":null,"cards":["020000000001"],"is_virtual":false,"folder":"/var/lib/warproom/node"}',NULL);
INSERT INTO machines VALUES(2,'pc1','pc','127.0.0.1',0,1798230761.2287521361,NULL,NULL,'0000000000000000000000000000000000000000000000000000000000000002',0,'It was shut down, or its agent was stopped, at 20:32 on 25 Dec.',2,'{"name":"pc1","board":null,"cards":["020000000001"],"is_virtual":false,"folder":"/var/lib/warproom/agent"}',NULL);
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    machine INTEGER REFERENCES machines ON DELETE CASCADE,
    issued REAL NOT NULL, expires REAL,
    CHECK ((person IS NULL) <> (machine IS NULL))
) STRICT;
INSERT INTO tokens VALUES('8487fabc2bd4388355e4a6f8aa6b8fe8aac2f9957464a21c01256ad3016f854c',1,NULL,1798230733.9727318287,NULL);
INSERT INTO tokens VALUES('42184d15738dd94b3ae99c65bc21006ed8337d88ddfb0a0340be57e227711693',NULL,1,1798230734.53551054,NULL);
INSERT INTO tokens VALUES('ef782d953c4bfe5a125ff068261952f08cba233da896ad502a834b9d8d83e25d',NULL,2,1798230735.0589511394,NULL);
INSERT INTO tokens VALUES('feaa33c9ef432d40f7de0a2c8e9e50d17394b34dd71474089b961477c12520ee',2,NULL,1798230735.6786282062,1813782735.6786282062);
INSERT INTO tokens VALUES('7127e36f532609ca4f005e978e641092fc2c64b116a52f14dc88561a61eb342b',6,NULL,1798230747.8501164913,1813782747.8501164913);
CREATE TABLE sign_in_codes (
    hash TEXT PRIMARY KEY,
    person INTEGER NOT NULL UNIQUE REFERENCES people ON DELETE CASCADE,
    expires REAL NOT NULL
) STRICT;
INSERT INTO sign_in_codes VALUES('10260c5553bd3760a5baccf43d2f7eb27bdac4361e7910573e38f218ee5af875',2,1799440353.221134901);
CREATE TABLE devices (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    machine INTEGER NOT NULL REFERENCES machines,
    label TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    memory_bytes INTEGER NOT NULL,
    architecture INTEGER NOT NULL,
    processors INTEGER NOT NULL, double_precision INTEGER NOT NULL DEFAULT 1, opencl_platform TEXT, opencl_is_cpu INTEGER,
    UNIQUE (machine, key)
) STRICT;
INSERT INTO devices VALUES(1,1,'north/cpu','cpu','cpu','CPU device: AMD EPYC',12635340800,0,2,1,'Portable Computing Language',1);
CREATE TABLE pools (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE, runs_at_once INTEGER NOT NULL DEFAULT 8, runs_per_person INTEGER NOT NULL DEFAULT 2, memory_bytes INTEGER, run_s REAL DEFAULT 600, kernel_s REAL DEFAULT 10, idle_s REAL DEFAULT 120) STRICT;
INSERT INTO pools VALUES(1,'lab-a',8,2,NULL,600.0,10.0,120.0);
CREATE TABLE pool_devices (
    pool INTEGER NOT NULL REFERENCES pools ON DELETE CASCADE,
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    PRIMARY KEY (pool, device)
) STRICT, WITHOUT ROWID;
INSERT INTO pool_devices VALUES(1,1);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    person INTEGER NOT NULL REFERENCES people,
    machine INTEGER REFERENCES machines,
    device INTEGER REFERENCES devices,
    program TEXT NOT NULL,
    started REAL NOT NULL,
    ticket_expires REAL,
    key TEXT
, exclusive INTEGER NOT NULL DEFAULT 0, queued REAL, queue_s REAL, end_reason TEXT, exercise TEXT, purpose TEXT NOT NULL DEFAULT 'own') STRICT;
INSERT INTO runs VALUES(1,2,NULL,NULL,'main.c',1798230737.9852957725,NULL,'5a5081e54a1a5c9f94f6f35696310b41',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(2,2,NULL,NULL,'main.c',1798230738.0618197918,NULL,'f8dd5cf3f8d2b95d7ff688e8233938a5',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(3,2,NULL,NULL,'main.c',1798230739.6977891922,NULL,'ae33ebea094549b72139a9fc11f81161',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(4,2,NULL,NULL,'main.c',1798230739.8217589855,NULL,'9e8a6dad55bf23fcc32729aea607a881',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(5,3,2,NULL,'main.c',1798230741.8254425525,NULL,'ffa9807b5219fbafbe9a9b04d726f711',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(6,5,NULL,1,'marking double',1798230741.9677245616,1798230801.9677894115,NULL,0,NULL,NULL,NULL,'double','marking');
INSERT INTO runs VALUES(7,2,NULL,NULL,'main.c',1798230746.0090019702,NULL,'18f0c28ee51746ee10ec85b770e261f4',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(8,2,NULL,NULL,'main.c',1798230746.0789196491,NULL,'b7141755a726704579afd8825131638a',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(9,2,NULL,NULL,'main.c',1798230747.5115656852,NULL,'5b57c05d0d108e76a6c1bc955c20ddca',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(10,2,NULL,NULL,'main.c',1798230747.5710732937,NULL,'04484f0f75d6d2d46110804fe23a59c7',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(11,6,2,NULL,'main.c',1798230749.4060974121,NULL,'655362d92a39ed487c744113b91810d1',0,NULL,NULL,NULL,'double','own');
INSERT INTO runs VALUES(12,5,NULL,1,'marking double',1798230749.5350275039,1798230809.5350613593,NULL,0,NULL,NULL,NULL,'double','marking');
INSERT INTO runs VALUES(13,6,2,1,'one.cu',1798230759.7655370235,1798230819.7971568108,'a7d2bfbb46fbc7dbb53143eaba669b00',0,NULL,NULL,NULL,NULL,'own');
CREATE TABLE reports (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    witness TEXT NOT NULL CHECK (witness IN ('launcher', 'node', 'hub')),
    outcome TEXT NOT NULL,
    exit_code INTEGER,
    detail TEXT NOT NULL,
    wall_s REAL,
    queue_s REAL,
    forwarding_s REAL,
    gpu_s REAL,
    calls INTEGER,
    round_trips INTEGER,
    bytes_in INTEGER,
    bytes_out INTEGER,
    PRIMARY KEY (run, witness)
) STRICT, WITHOUT ROWID;
INSERT INTO reports VALUES(1,'launcher','ok',0,'',0.019736481999999999636,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(2,'launcher','ok',0,'',0.0197154029999999994,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(3,'launcher','ok',0,'',0.074225204000000002957,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(4,'launcher','ok',0,'',0.013019380000000000535,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(5,'launcher','ok',0,'',0.023919492000000000531,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(6,'launcher','ok',NULL,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(6,'node','ok',0,'',1.5661703559999999857,6.5930000000000002339e-06,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(7,'launcher','ok',0,'',0.016386611999999998318,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(8,'launcher','ok',0,'',0.020439077999999999413,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(9,'launcher','ok',0,'',0.013827430999999999403,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(10,'launcher','ok',0,'',0.017475851000000000579,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(11,'launcher','ok',0,'',0.036036492000000003299,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(12,'launcher','ok',NULL,'',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(12,'node','ok',0,'',1.6258126530000001075,1.2122000000000000152e-05,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO reports VALUES(13,'launcher','ok',0,'',0.12183216400000000667,2.5307000000000000122e-05,0.10681488399999999883,0.0038956509999999999749,3,2,0,0);
INSERT INTO reports VALUES(13,'node','ok',0,'',0.11120009299999999985,2.5307000000000000122e-05,0.10681488399999999883,0.0038956509999999999749,3,2,0,0);
CREATE TABLE samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;
INSERT INTO samples VALUES(1,1798230734.6167178154,1.0,0.0,NULL);
INSERT INTO samples VALUES(1,1798230736.6382074356,1.0,9015296.0,NULL);
INSERT INTO samples VALUES(1,1798230738.6498951911,1.0,9015296.0,NULL);
CREATE TABLE minute_samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL, samples INTEGER NOT NULL DEFAULT 30,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;
INSERT INTO minute_samples VALUES(1,1798100040.0,0.25,1048576.0,NULL,30);
CREATE TABLE first_codes (
    person INTEGER PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    hash TEXT NOT NULL,
    expires REAL NOT NULL
) STRICT;
INSERT INTO first_codes VALUES(7,'3337c9d814ad17250bb23e16547dac7437e96158c80a43d1ccd266eae634512a',1799440353.1096386909);
CREATE TABLE courses (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE COLLATE NOCASE) STRICT;
INSERT INTO courses VALUES(1,'GPU 1 (2026 autumn)');
INSERT INTO courses VALUES(2,'GPU 1');
CREATE TABLE course_instructors (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;
INSERT INTO course_instructors VALUES(1,2);
INSERT INTO course_instructors VALUES(2,2);
CREATE TABLE course_students (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    section TEXT,
    joined REAL NOT NULL,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;
INSERT INTO course_students VALUES(1,3,'A',1798230736.0693142413);
INSERT INTO course_students VALUES(1,4,'B',1798230736.06945014);
INSERT INTO course_students VALUES(2,6,'A',1798230744.7419915199);
INSERT INTO course_students VALUES(2,7,'B',1798230744.7420213222);
CREATE TABLE entrusted (
    course INTEGER NOT NULL REFERENCES courses ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (course, person)
) STRICT, WITHOUT ROWID;
INSERT INTO entrusted VALUES(1,3);
INSERT INTO entrusted VALUES(1,4);
INSERT INTO entrusted VALUES(2,6);
INSERT INTO entrusted VALUES(2,7);
CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY,
    time REAL NOT NULL,
    person TEXT,
    address TEXT NOT NULL,
    action TEXT NOT NULL,
    subject TEXT NOT NULL
) STRICT;
INSERT INTO audit_log VALUES(1,1798230733.9821314812,NULL,'','machine.join-code','server');
INSERT INTO audit_log VALUES(2,1798230733.9826493262,NULL,'','machine.join-code','pc');
INSERT INTO audit_log VALUES(3,1798230734.1736314296,'admin1','127.0.0.1','machine.join-code','server');
INSERT INTO audit_log VALUES(4,1798230734.5352618694,NULL,'127.0.0.1','machine.enrol','server north');
INSERT INTO audit_log VALUES(5,1798230734.9477286338,'admin1','127.0.0.1','machine.join-code','pc');
INSERT INTO audit_log VALUES(6,1798230735.058770895,NULL,'127.0.0.1','machine.enrol','pc pc1');
INSERT INTO audit_log VALUES(7,1798230735.3614122867,'admin1','127.0.0.1','person.add','teacher1 as instructor');
INSERT INTO audit_log VALUES(8,1798230735.5532777309,'admin1','127.0.0.1','person.code','teacher1');
INSERT INTO audit_log VALUES(9,1798230735.8453478812,'admin1','127.0.0.1','pool.set','lab-a: north/cpu (8 at once, 2 a person, memory shared, run 10 min, kernel 10 s, idle 2 min)');
INSERT INTO audit_log VALUES(10,1798230736.069042921,'teacher1','127.0.0.1','roster.import','GPU 1: 0 kept; added student1 student2');
INSERT INTO audit_log VALUES(11,1798230736.2055850028,'admin1','127.0.0.1','assign','course GPU 1: pool lab-a');
INSERT INTO audit_log VALUES(12,1798230739.9131269454,'teacher1','127.0.0.1','exercise.release','GPU 1, double: version 1; everyone, due Fri 5 Feb 2027 17:00 UTC');
INSERT INTO audit_log VALUES(13,1798230739.9614887236,'admin1','127.0.0.1','person.code','student1');
INSERT INTO audit_log VALUES(14,1798230744.5781111717,'admin1','127.0.0.1','term.archive','2026 autumn: 1 courses');
INSERT INTO audit_log VALUES(15,1798230744.7419152259,'teacher1','127.0.0.1','roster.import','GPU 1: 0 kept; added student3 student4');
INSERT INTO audit_log VALUES(16,1798230744.7974126338,'admin1','127.0.0.1','assign','course GPU 1: pool lab-a');
INSERT INTO audit_log VALUES(17,1798230747.6096730232,'teacher1','127.0.0.1','exercise.release','GPU 1, double: version 1; everyone, due Fri 5 Feb 2027 17:00 UTC');
INSERT INTO audit_log VALUES(18,1798230747.7494108676,'admin1','127.0.0.1','person.code','student3');
INSERT INTO audit_log VALUES(19,1798230752.1819095611,'teacher1','127.0.0.1','exercise.extend','GPU 1, double: student4 until Mon 8 Feb 2027 17:00 UTC');
INSERT INTO audit_log VALUES(20,1798230752.3090727329,'teacher1','127.0.0.1','marks.override','GPU 1, double: student4 gets 2.5');
INSERT INTO audit_log VALUES(21,1798230752.3925931454,'admin1','127.0.0.1','assign','course GPU 1, section A: pool lab-a, Tue 10:00-12:00');
INSERT INTO audit_log VALUES(22,1798230752.4974181652,'admin1','127.0.0.1','room.seat','pc1: Lab, row 1, column 1');
INSERT INTO audit_log VALUES(23,1798230752.9892816543,'student3','127.0.0.1','password.change','student3');
INSERT INTO audit_log VALUES(24,1798230753.1096069812,'admin1','127.0.0.1','person.reset','student4');
INSERT INTO audit_log VALUES(25,1798230753.2211344242,'admin1','127.0.0.1','person.code','teacher1');
INSERT INTO audit_log VALUES(26,1798230760.0501961707,'teacher1','127.0.0.1','message.send','to 1: Ten minutes left');
INSERT INTO audit_log VALUES(27,1798230761.1412613391,'admin1','127.0.0.1','pool.drain','north/cpu');
CREATE TABLE IF NOT EXISTS "join_codes" (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    expires REAL NOT NULL,
    uses INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO join_codes VALUES(1,'160c2b98e0acc73296fa6aebda653d7851fba386255185915f1877b55394ef77','server',1798835533.9821324348,0);
INSERT INTO join_codes VALUES(2,'7b5f8cb503293695b4ee02d94801fcfca961812d0848e5c7f7095b28005987b9','pc',1798835533.9826493263,0);
INSERT INTO join_codes VALUES(3,'e99ae525a8d5ca69b0cfad1d4ef5711c84a54ec37a5fa5cb3b710b867821cd74','server',1798835534.173631668,1);
INSERT INTO join_codes VALUES(4,'270c2d0c7ac72fa7e248dc1305710580d3658ea031ea55767286f8e4496ea87d','pc',1798835534.9477291107,1);
CREATE TABLE seats (
    machine INTEGER PRIMARY KEY REFERENCES machines,
    room TEXT NOT NULL,
    seat_row INTEGER NOT NULL,
    seat_column INTEGER NOT NULL,
    UNIQUE (room, seat_row, seat_column)
) STRICT;
INSERT INTO seats VALUES(2,'Lab',0,0);
CREATE TABLE hands (
    person INTEGER PRIMARY KEY REFERENCES people,
    machine INTEGER REFERENCES machines,
    note TEXT NOT NULL,
    since REAL NOT NULL
) STRICT;
INSERT INTO hands VALUES(6,2,'It does not compile',1798230759.9288730621);
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    sender TEXT NOT NULL,
    text TEXT NOT NULL
) STRICT;
INSERT INTO messages VALUES(1,1798230760.0501248836,'teacher1','Ten minutes left');
CREATE TABLE deliveries (
    person INTEGER NOT NULL REFERENCES people,
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    PRIMARY KEY (person, message)
) STRICT, WITHOUT ROWID;
INSERT INTO deliveries VALUES(6,1);
CREATE TABLE draining_devices (device INTEGER PRIMARY KEY REFERENCES devices ON DELETE CASCADE) STRICT;
INSERT INTO draining_devices VALUES(1);
CREATE TABLE assignments (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER REFERENCES people ON DELETE CASCADE,
    machine INTEGER REFERENCES machines ON DELETE CASCADE,
    pool INTEGER REFERENCES pools ON DELETE CASCADE,
    device INTEGER REFERENCES devices ON DELETE CASCADE,
    course INTEGER REFERENCES courses ON DELETE CASCADE,
    section TEXT,
    weekday INTEGER,
    from_minute INTEGER,
    to_minute INTEGER,
    instructor INTEGER REFERENCES people ON DELETE SET NULL,
    CHECK ((person IS NULL) + (machine IS NULL) + (course IS NULL) = 2 AND (pool IS NULL) <> (device IS NULL))
) STRICT;
INSERT INTO assignments VALUES(2,NULL,NULL,1,NULL,2,NULL,NULL,NULL,NULL,NULL);
INSERT INTO assignments VALUES(3,NULL,NULL,1,NULL,2,'A',2,600,720,NULL);
CREATE TABLE releases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    course INTEGER REFERENCES courses ON DELETE SET NULL,
    course_name TEXT NOT NULL,
    exercise TEXT NOT NULL,
    title TEXT NOT NULL,
    version INTEGER NOT NULL,
    released REAL NOT NULL,
    tests TEXT NOT NULL,
    terms TEXT NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    UNIQUE (course, exercise)
) STRICT;
INSERT INTO releases VALUES(1,1,'GPU 1 (2026 autumn)','double','Double',1,1798230739.9131543636,'[{"name":"one","hidden":false,"points":1,"timed":false},{"name":"secret","hidden":true,"points":3,"timed":false}]','[{"section":null,"opens":null,"due":1801846800,"closes":null,"late_percent":0,"exam_pcs":[]}]',0);
INSERT INTO releases VALUES(2,2,'GPU 1','double','Double',1,1798230747.6096990108,'[{"name":"one","hidden":false,"points":1,"timed":false},{"name":"secret","hidden":true,"points":3,"timed":false}]','[{"section":null,"opens":null,"due":1801846800,"closes":null,"late_percent":0,"exam_pcs":[]}]',0);
CREATE TABLE release_files (
    release INTEGER NOT NULL REFERENCES releases,
    version INTEGER NOT NULL,
    files TEXT NOT NULL,
    PRIMARY KEY (release, version)
) STRICT;
INSERT INTO release_files VALUES(1,1,'{"brief.md":"RG91YmxlIGl0Lgo=","exercise.toml":"aWQgPSAnZG91YmxlJwp0aXRsZSA9ICdEb3VibGUnCnNvdXJjZXMgPSAnbWFpbi5jJwpbW3Rlc3RdXQpuYW1lID0gJ29uZScKaW5wdXQgPSAnMScKZXhwZWN0ZWQgPSAnMicKW1t0ZXN0XV0KbmFtZSA9ICdzZWNyZXQnCmhpZGRlbiA9IHRydWUKaW5wdXQgPSAnMjEnCmV4cGVjdGVkID0gJzQyJwpwb2ludHMgPSAzCg==","solution/main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg==","starter/main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgbik7IH0K"}');
INSERT INTO release_files VALUES(2,1,'{"brief.md":"RG91YmxlIGl0Lgo=","exercise.toml":"aWQgPSAnZG91YmxlJwp0aXRsZSA9ICdEb3VibGUnCnNvdXJjZXMgPSAnbWFpbi5jJwpbW3Rlc3RdXQpuYW1lID0gJ29uZScKaW5wdXQgPSAnMScKZXhwZWN0ZWQgPSAnMicKW1t0ZXN0XV0KbmFtZSA9ICdzZWNyZXQnCmhpZGRlbiA9IHRydWUKaW5wdXQgPSAnMjEnCmV4cGVjdGVkID0gJzQyJwpwb2ludHMgPSAzCg==","solution/main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg==","starter/main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgbik7IH0K"}');
CREATE TABLE extensions (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    due REAL NOT NULL,
    opens REAL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;
INSERT INTO extensions VALUES(2,7,1802106000.0,NULL);
CREATE TABLE saved_work (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    revision INTEGER NOT NULL,
    time REAL NOT NULL,
    files TEXT NOT NULL,
    PRIMARY KEY (release, person, revision)
) STRICT;
INSERT INTO saved_work VALUES(1,3,1,1798230740.3340597152,'{"main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg=="}');
INSERT INTO saved_work VALUES(2,6,1,1798230748.1034505367,'{"main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg=="}');
CREATE TABLE checks (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    outline TEXT NOT NULL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;
INSERT INTO checks VALUES(1,3,'{"time":1798230741.8665507,"compiler_error":"","tests":[{"name":"one","verdict":"passed"}]}');
INSERT INTO checks VALUES(2,6,'{"time":1798230749.4567962,"compiler_error":"","tests":[{"name":"one","verdict":"passed"}]}');
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    attempt INTEGER NOT NULL,
    time REAL NOT NULL,
    key TEXT NOT NULL,
    digest TEXT NOT NULL,
    machine INTEGER REFERENCES machines,
    asked INTEGER NOT NULL DEFAULT 1,
    answered INTEGER NOT NULL DEFAULT 0,
    times_marked INTEGER NOT NULL DEFAULT 0,
    version INTEGER,
    points REAL,
    possible REAL,
    outline TEXT,
    UNIQUE (release, person, attempt),
    UNIQUE (release, person, key)
) STRICT;
INSERT INTO submissions VALUES(1,1,3,1,1798230741.9596960544,'9c77cd54f03da3379b987349c7200f9c','f88bf04fb3e8485240e47c208533c325be4534e4d0af7a51cc1fe032d2f1eb5f',2,1,1,1,1,4.0,4.0,'{"time":1798230743.5831363,"compiler_error":"","tests":[{"name":"one","verdict":"passed"},{"name":"secret","verdict":"passed"}]}');
INSERT INTO submissions VALUES(2,2,6,1,1798230749.533911705,'3bad215119bcb249ab9a40543cdc38f6','f88bf04fb3e8485240e47c208533c325be4534e4d0af7a51cc1fe032d2f1eb5f',2,1,1,1,1,4.0,4.0,'{"time":1798230751.2102597,"compiler_error":"","tests":[{"name":"one","verdict":"passed"},{"name":"secret","verdict":"passed"}]}');
CREATE TABLE submission_files (
    submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    files TEXT NOT NULL
) STRICT;
INSERT INTO submission_files VALUES(1,'{"main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg=="}');
INSERT INTO submission_files VALUES(2,'{"main.c":"I2luY2x1ZGUgPHN0ZGlvLmg+CmludCBtYWluKCkgeyBpbnQgbiA9IDA7IHNjYW5mKCIlZCIsICZuKTsgcHJpbnRmKCIlZFxuIiwgMiAqIG4pOyB9Cg=="}');
CREATE TABLE markings (
    submission INTEGER PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    marking TEXT NOT NULL
) STRICT;
INSERT INTO markings VALUES(1,'{"version":1,"time":1798230743.5831363,"device":"north/cpu","compiler_errors":"","tests":[{"name":"one","hidden":false,"verdict":"passed","points":1,"detail":"","difference":null,"errors":"","arguments":[],"gpu_s":null},{"name":"secret","hidden":true,"verdict":"passed","points":3,"detail":"","difference":null,"errors":"","arguments":[],"gpu_s":null}]}');
INSERT INTO markings VALUES(2,'{"version":1,"time":1798230751.2102597,"device":"north/cpu","compiler_errors":"","tests":[{"name":"one","hidden":false,"verdict":"passed","points":1,"detail":"","difference":null,"errors":"","arguments":[],"gpu_s":null},{"name":"secret","hidden":true,"verdict":"passed","points":3,"detail":"","difference":null,"errors":"","arguments":[],"gpu_s":null}]}');
CREATE TABLE overrides (
    release INTEGER NOT NULL REFERENCES releases,
    person INTEGER NOT NULL REFERENCES people,
    points REAL NOT NULL,
    comment TEXT NOT NULL,
    instructor TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (release, person)
) STRICT, WITHOUT ROWID;
INSERT INTO overrides VALUES(2,7,2.5,'Shown in class','teacher1',1798230752.3090448379);
CREATE TABLE measurements (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    program TEXT NOT NULL,
    machine INTEGER NOT NULL REFERENCES machines,
    device INTEGER NOT NULL REFERENCES devices,
    started REAL NOT NULL,
    repeats INTEGER NOT NULL,
    is_running INTEGER NOT NULL DEFAULT 1,
    failure TEXT
) STRICT;
INSERT INTO measurements VALUES(1,'vector-add',2,1,1798230750.0,1,0,NULL);
CREATE TABLE measured_pairs (
    id INTEGER PRIMARY KEY,
    measurement INTEGER NOT NULL REFERENCES measurements,
    direct_s REAL NOT NULL,
    forwarded_s REAL NOT NULL
) STRICT;
INSERT INTO measured_pairs VALUES(1,1,0.5,0.25);
CREATE TABLE run_results (
    revision INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL UNIQUE REFERENCES runs ON DELETE CASCADE,
    outcome TEXT,
    wall_s REAL,
    queue_s REAL,
    forwarding_s REAL,
    gpu_s REAL,
    exit_code INTEGER,
    bytes_in INTEGER,
    bytes_out INTEGER
) STRICT;
INSERT INTO run_results VALUES(1,1,'ok',0.019736481999999999636,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(2,2,'ok',0.0197154029999999994,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(3,3,'ok',0.074225204000000002957,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(4,4,'ok',0.013019380000000000535,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(5,5,'ok',0.023919492000000000531,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(7,6,'ok',1.5661703559999999857,6.5930000000000002339e-06,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(8,7,'ok',0.016386611999999998318,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(9,8,'ok',0.020439077999999999413,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(10,9,'ok',0.013827430999999999403,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(11,10,'ok',0.017475851000000000579,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(12,11,'ok',0.036036492000000003299,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(14,12,'ok',1.6258126530000001075,1.2122000000000000152e-05,NULL,NULL,0,NULL,NULL);
INSERT INTO run_results VALUES(16,13,'ok',0.12183216400000000667,2.5307000000000000122e-05,0.10681488399999999883,0.0038956509999999999749,0,0,0);
CREATE TABLE last_erased_run (id INTEGER NOT NULL) STRICT;
INSERT INTO last_erased_run VALUES(0);
CREATE TABLE quarter_samples (
    device INTEGER NOT NULL REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    busy REAL,
    memory_used_bytes REAL,
    temperature_c REAL,
    samples INTEGER NOT NULL,
    PRIMARY KEY (device, time)
) STRICT, WITHOUT ROWID;
INSERT INTO quarter_samples VALUES(1,1798100100.0,0.25,1048576.0,NULL,450);
CREATE TABLE calibrations (
    device INTEGER PRIMARY KEY REFERENCES devices ON DELETE CASCADE,
    time REAL NOT NULL,
    gflop_s REAL,
    memory_gb_s REAL,
    copy_gb_s REAL,
    failure TEXT,
    is_due INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO calibrations VALUES(1,1798230700.0,10.0,10.0,1.0,NULL,0);
CREATE TABLE placements (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    time REAL NOT NULL,
    model TEXT NOT NULL,
    work TEXT NOT NULL,
    is_shared INTEGER NOT NULL,
    arguments TEXT NOT NULL,
    reason TEXT NOT NULL,
    explanation TEXT NOT NULL,
    waited_s REAL NOT NULL,
    predicted_s REAL NOT NULL,
    actual_s REAL,
    device_s REAL,
    host_s REAL,
    bytes REAL,
    transfer_s REAL,
    exceeded_bytes INTEGER
) STRICT;
INSERT INTO placements VALUES(6,1798230741.9680206775,'CPU device: AMD EPYC x2','cuda job double/marking double',1,'','only','No device but north/cpu could take it.',0.0,0.070000000000000006661,1.6141101590001198928,1.6141101590001198928,0.0,0.0,NULL,NULL);
INSERT INTO placements VALUES(12,1798230749.535169363,'CPU device: AMD EPYC x2','cuda job double/marking double',1,'','only','No device but north/cpu could take it.',0.0,3.2782203180002396081,1.6750543730004210374,1.6750543730004210374,0.0,0.0,NULL,NULL);
INSERT INTO placements VALUES(13,1798230759.797309637,'CPU device: AMD EPYC x2','cuda one.cu',0,'','only','No device but north/cpu could take it.',0.0,3.2782203180002396081,0.040379572000347252469,0.0038956509999999999749,0.0,0.0,0.040379572000347252469,NULL);
CREATE TABLE placement_candidates (
    run INTEGER NOT NULL REFERENCES placements ON DELETE CASCADE,
    position INTEGER NOT NULL,
    device TEXT NOT NULL,
    obstacle TEXT,
    queue_s REAL,
    start_s REAL,
    transfer_s REAL,
    run_s REAL,
    basis TEXT,
    runs INTEGER,
    PRIMARY KEY (run, position)
) STRICT, WITHOUT ROWID;
INSERT INTO placement_candidates VALUES(6,0,'north/cpu',NULL,0.010000000000000003677,0.050000000000000002775,0.0,0.010000000000000003677,'guess',0);
INSERT INTO placement_candidates VALUES(12,0,'north/cpu',NULL,1.6141101590001198928,0.050000000000000002775,0.0,1.6141101590001198928,'history',1);
INSERT INTO placement_candidates VALUES(13,0,'north/cpu',NULL,1.6141101590001196708,0.050000000000000002775,0.0,1.6141101590001196708,'guess',0);
CREATE TABLE slurm_pools (
    pool INTEGER PRIMARY KEY REFERENCES pools ON DELETE CASCADE,
    settings TEXT NOT NULL
) STRICT;
INSERT INTO slurm_pools VALUES(1,'{"partition":"gpu","account":null,"qos":null,"gpu_type":null,"gpus":1,"cpus":4,"memory_gib":null,"minutes":180,"most_jobs":2,"class_jobs":1,"lead_minutes":10,"queue_seconds":20,"idle_seconds":300}');
CREATE TABLE slurm_jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    pool TEXT NOT NULL,
    name TEXT NOT NULL UNIQUE,
    gpus INTEGER NOT NULL,
    submitted REAL NOT NULL,
    machine INTEGER REFERENCES machines,
    slurm_id INTEGER,
    state TEXT NOT NULL,
    reason TEXT NOT NULL,
    host TEXT,
    until REAL,
    is_live INTEGER NOT NULL,
    code_hash TEXT UNIQUE
) STRICT;
INSERT INTO slurm_jobs VALUES(1,'lab-a','warproom-c8cef965-1',1,1798230000.0,NULL,17,'released','It was idle.',NULL,1798230600.0,0,NULL);
CREATE TABLE terms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    started REAL NOT NULL,
    ended REAL NOT NULL
) STRICT;
INSERT INTO terms VALUES(1,'2026 autumn',1798230736.0693142413,1798230744.5781114101);
CREATE TABLE archived_courses (
    course INTEGER PRIMARY KEY REFERENCES courses,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;
INSERT INTO archived_courses VALUES(1,1);
CREATE TABLE archived_releases (
    release INTEGER PRIMARY KEY REFERENCES releases,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;
INSERT INTO archived_releases VALUES(1,1);
CREATE TABLE archived_people (
    person INTEGER PRIMARY KEY REFERENCES people,
    term INTEGER NOT NULL REFERENCES terms
) STRICT;
INSERT INTO archived_people VALUES(3,1);
INSERT INTO archived_people VALUES(4,1);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('join_codes',4);
INSERT INTO sqlite_sequence VALUES('assignments',3);
INSERT INTO sqlite_sequence VALUES('people',7);
INSERT INTO sqlite_sequence VALUES('machines',2);
INSERT INTO sqlite_sequence VALUES('devices',1);
INSERT INTO sqlite_sequence VALUES('pools',1);
INSERT INTO sqlite_sequence VALUES('courses',2);
INSERT INTO sqlite_sequence VALUES('run_results',16);
INSERT INTO sqlite_sequence VALUES('releases',2);
INSERT INTO sqlite_sequence VALUES('submissions',2);
INSERT INTO sqlite_sequence VALUES('terms',1);
INSERT INTO sqlite_sequence VALUES('messages',1);
INSERT INTO sqlite_sequence VALUES('measurements',1);
INSERT INTO sqlite_sequence VALUES('slurm_jobs',1);
CREATE INDEX runs_by_time ON runs (started);
CREATE INDEX runs_by_person ON runs (person, started);
CREATE UNIQUE INDEX runs_by_key ON runs (person, key) WHERE key IS NOT NULL;
CREATE UNIQUE INDEX people_by_email ON people (email);
CREATE UNIQUE INDEX people_by_student_id ON people (student_id);
CREATE INDEX people_by_role ON people (role);
CREATE INDEX tokens_by_person ON tokens (person);
CREATE INDEX course_students_by_person ON course_students (person);
CREATE INDEX tokens_by_machine ON tokens (machine);
CREATE INDEX deliveries_by_message ON deliveries (message);
CREATE INDEX assignments_by_person ON assignments (person) WHERE person IS NOT NULL;
CREATE INDEX assignments_by_machine ON assignments (machine) WHERE machine IS NOT NULL;
CREATE INDEX assignments_by_course ON assignments (course) WHERE course IS NOT NULL;
CREATE INDEX assignments_by_weekday ON assignments (weekday) WHERE weekday IS NOT NULL;
CREATE INDEX unmarked_submissions ON submissions (release) WHERE answered < asked;
CREATE INDEX measured_pairs_by_measurement ON measured_pairs (measurement);
CREATE INDEX live_slurm_jobs ON slurm_jobs (id) WHERE is_live;
CREATE VIEW overhead_pairs AS
SELECT measurement, started, program, machines.name AS machine, devices.label AS device, direct_s, forwarded_s
FROM measured_pairs JOIN measurements ON measurements.id = measurement
JOIN machines ON machines.id = measurements.machine JOIN devices ON devices.id = measurements.device;
CREATE VIEW stats_runs AS
SELECT runs.id, started, datetime(started, 'unixepoch') AS started_utc, login AS person, machines.name AS pc,
       label AS device, program, exercise, purpose, outcome, exit_code, wall_s, run_results.queue_s,
       forwarding_s, gpu_s, bytes_in, bytes_out
FROM runs
JOIN run_results ON run = runs.id
JOIN people ON people.id = runs.person
LEFT JOIN machines ON machines.id = runs.machine
LEFT JOIN devices ON devices.id = runs.device
WHERE outcome IS NOT NULL;
CREATE VIEW stats_load AS
SELECT label AS device, CAST(time / 900 AS INTEGER) * 900 AS started,
       datetime(CAST(time / 900 AS INTEGER) * 900, 'unixepoch') AS started_utc, samples, busy,
       memory_used_bytes, temperature_c
FROM quarter_samples JOIN devices ON devices.id = device;
CREATE VIEW stats_students AS
SELECT login AS person, courses.name AS course, section, joined
FROM course_students JOIN people ON people.id = person JOIN courses ON courses.id = course;
CREATE VIEW stats_pools AS
SELECT pools.name AS pool, label AS device
FROM pool_devices JOIN pools ON pools.id = pool JOIN devices ON devices.id = device;
CREATE TRIGGER student_returns AFTER INSERT ON course_students
BEGIN DELETE FROM archived_people WHERE person = NEW.person; END;
CREATE VIEW reach AS
SELECT teaching.person AS instructor, taking.person AS student, joined,
       EXISTS (SELECT 1 FROM entrusted WHERE course = taking.course AND person = taking.person) AS entrusted
FROM course_instructors AS teaching
JOIN course_students AS taking USING (course)
JOIN people ON people.id = taking.person AND role = 'student'
WHERE course NOT IN (SELECT course FROM archived_courses);
CREATE VIEW course_spans AS
SELECT course, person, section,
       iif(EXISTS (SELECT 1 FROM entrusted WHERE course = taking.course AND person = taking.person),
           (SELECT coalesce(max(ended), 0) FROM terms WHERE ended <= joined), joined) AS since,
       coalesce((SELECT ended FROM archived_courses JOIN terms ON id = term WHERE course = taking.course),
                9e999) AS until
FROM course_students AS taking;
COMMIT;
