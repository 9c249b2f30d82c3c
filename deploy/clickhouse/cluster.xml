<!-- Two shards of two replicas. Copy this to /etc/clickhouse-server/config.d/ on every node, with
     your host names, and with that node's own values under "macros". Old and current servers both
     accept the root element's name. -->
<yandex>
    <listen_host>0.0.0.0</listen_host>

    <!-- pprof-diff needs only this port: clickhouses://HOST:8443/pprof_diff. Keep 8123, 9000 and
         9009 inside the cluster's network. -->
    <https_port>8443</https_port>
    <openSSL>
        <server>
            <certificateFile>/etc/clickhouse-server/server.crt</certificateFile>
            <privateKeyFile>/etc/clickhouse-server/server.key</privateKeyFile>
            <verificationMode>none</verificationMode>
            <disableProtocols>sslv2,sslv3,tlsv1,tlsv1_1</disableProtocols>
        </server>
    </openSSL>

    <macros>
        <shard>1</shard>
        <replica>clickhouse-1a.example</replica>
        <!-- Where collectors send deletions. Without it they use ON CLUSTER, which can stall on
             ClickHouse 18.16. -->
        <pprof_diff_url>https://clickhouse-1a.example:8443</pprof_diff_url>
    </macros>

    <!-- A row's shard follows from its key and from the number and order of these shards, so neither
         may change while a database holds data. Replicas may come and go. -->
    <remote_servers>
        <pprof_diff>
            <shard>
                <internal_replication>true</internal_replication>
                <replica>
                    <host>clickhouse-1a.example</host>
                    <port>9000</port>
                    <user>pprof_diff_writer</user>
                    <password incl="writer_password"/>
                </replica>
                <replica>
                    <host>clickhouse-1b.example</host>
                    <port>9000</port>
                    <user>pprof_diff_writer</user>
                    <password incl="writer_password"/>
                </replica>
            </shard>
            <shard>
                <internal_replication>true</internal_replication>
                <replica>
                    <host>clickhouse-2a.example</host>
                    <port>9000</port>
                    <user>pprof_diff_writer</user>
                    <password incl="writer_password"/>
                </replica>
                <replica>
                    <host>clickhouse-2b.example</host>
                    <port>9000</port>
                    <user>pprof_diff_writer</user>
                    <password incl="writer_password"/>
                </replica>
            </shard>
        </pprof_diff>
    </remote_servers>

    <!-- Only the server may read this file. It holds
         <yandex><writer_password>...</writer_password></yandex>. -->
    <include_from>/etc/clickhouse-server/secrets.xml</include_from>

    <!-- ZooKeeper or ClickHouse Keeper. -->
    <zookeeper>
        <node><host>keeper-1.example</host><port>2181</port></node>
        <node><host>keeper-2.example</host><port>2181</port></node>
        <node><host>keeper-3.example</host><port>2181</port></node>
    </zookeeper>
    <distributed_ddl>
        <path>/clickhouse/task_queue/ddl</path>
    </distributed_ddl>
    <interserver_http_port>9009</interserver_http_port>

    <compression>
        <case><method>zstd</method></case>
    </compression>
</yandex>
